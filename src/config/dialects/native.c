/* The library's own rules: every stage is off until it is set. */
#include "config/dialect.h"

static const smp_dialect NATIVE_DIALECT = {.edge_rules = {.closes_thought_with_message = true},
                                           .reads_model_do_sample = true};

smp_dialect smp_native_dialect(void) {
    return NATIVE_DIALECT;
}
