/* Random calls with spans, closings, escapes and hidden loops. */
#include "guard/walk.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    chooser random = chooser_init(size);
    random.script = data;
    random.script_left = size;
    walk_counts counts = {0, 0, 0, 0};
    walk_controls(&random, 1 + choose_below(&random, 24), &counts);
    return 0;
}
