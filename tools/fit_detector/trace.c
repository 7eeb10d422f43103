/* Runs the library's own `auto` over a sample for the fitter, and writes down its features. This
 * file stands in for score.c, so that it can try other trees than those of weights.h. */
#include "base/memory.h"
#include "loop/auto/auto.h"
#include "loop/auto/score.h"

#include <string.h>

/* One for each block in which the output repeats itself. */
typedef struct trace_row {
    uint32_t length; /* tokens read */
    uint32_t units;
    uint32_t evidence;
    uint8_t features[SMP_FEATURE_COUNT];
} trace_row;

static const smp_score_tree *trial_trees;
static size_t trial_tree_count;
static int32_t trial_bias;

/* Until it is called, the score is 0 and only the plain rules fire. */
void trace_use_trees(const smp_score_tree *trees, size_t count, int32_t bias) {
    trial_trees = trees;
    trial_tree_count = count;
    trial_bias = bias;
}

int32_t smp_score(const uint8_t features[SMP_FEATURE_COUNT], bool has_bytes) {
    (void)has_bytes;
    return smp_score_by(trial_trees, trial_tree_count, trial_bias, features);
}

size_t trace_feature_count(void) {
    return SMP_FEATURE_COUNT;
}

static int direction_of_signal(unsigned signal) {
    if (signal <= SMP_SIGNAL_THIRD_COPY) {
        return 1;
    }
    return signal <= SMP_SIGNAL_RECALLED ? -1 : 0;
}

/* 1 if more of a feature may only raise the score, -1 if it may only lower it, and otherwise 0. */
int trace_direction(unsigned feature) {
    if (feature < SMP_FEATURE_AGES) {
        return direction_of_signal(feature % SMP_SIGNAL_COUNT);
    }
    return feature < SMP_FEATURE_MEASURES + SMP_MEASURE_EXACT_DISTANCE ? 1 : 0;
}

/* With `has_bytes`, each token is the byte of its id. `rows` has room for one every block of
 * tokens. Returns how many it wrote, or -1 if there is no memory. */
long trace(const sampler_token *prompt, size_t prompt_length, const sampler_token *output,
           size_t length, bool has_bytes, trace_row *rows) {
    uint8_t bytes[256];
    uint32_t offsets[257] = {0};
    for (uint32_t byte = 0; byte < 256; byte++) {
        bytes[byte] = (uint8_t)byte;
        offsets[byte + 1] = byte + 1;
    }
    sampler_vocab vocab = {
        .piece_count = has_bytes ? 256 : 0, .piece_offsets = offsets, .piece_bytes = bytes};
    smp_allocator_adopt(NULL, &vocab.allocator, NULL);
    smp_auto *detector = smp_auto_create(&vocab, SMP_PATIENCE_NORMAL);
    if (detector == NULL ||
        !smp_auto_reserve(detector, prompt_length + length + detector->unwatched)) {
        smp_auto_destroy(detector);
        return -1;
    }
    detector->unwatched = has_bytes ? 0 : detector->unwatched; /* a byte is less than a token */
    const smp_reading *reading = &detector->reading;
    smp_loop_view view = {.prompt = prompt, .prompt_length = prompt_length, .output = output};
    long count = 0;
    for (view.length = 1; view.length <= length; view.length++) {
        const uint32_t blocks = reading->matches.length / SMP_BLOCK_UNITS;
        smp_auto_push(detector, &view);
        if (reading->matches.length / SMP_BLOCK_UNITS > blocks && detector->evidence != 0) {
            trace_row *row = &rows[count++];
            *row = (trace_row){
                (uint32_t)view.length, reading->matches.length, detector->evidence, {0}};
            smp_features_read(&reading->tallies, &reading->matches, &detector->purse,
                              row->features);
        }
    }
    smp_auto_destroy(detector);
    return count;
}
