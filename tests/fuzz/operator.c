/* The operator's `loop_detection` string, which however malformed must never stop a request. */
#include "support/exercise.h"
#include "support/rig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = must_allocate(size + 1, 1);
    memcpy(text, data, size);
    sampler_settings *settings = settings_from("");
    assert_ok(sampler_settings_set_string(settings, "loop_detection", text, &error));

    sampler_layers layers = sampler_layers_init();
    layers.family = size % 2 ? "gemma4" : text;
    layers.operator_settings = settings;
    assert_true(exercise_layers(&layers));
    layers.request_settings = settings;
    exercise_layers(&layers);
    sampler_settings_destroy(settings);
    free(text);
    return 0;
}
