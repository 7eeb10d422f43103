/* The library's own rules: every stage is off until it is set. */
#include "config/dialect.h"

smp_dialect smp_native_dialect(void) {
    static const smp_dialect dialect = {.edge_rules = {.closes_thought_with_message = true},
                                        .reads_model_do_sample = true};
    return dialect;
}
