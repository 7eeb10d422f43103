/* JSON settings. What is read must be written, and read back the same. */
#include "support/exercise.h"
#include "support/rig.h"

#include <sampler_json.h>

static char *to_json(const sampler_settings *settings) {
    size_t length = 0;
    assert_ok(sampler_settings_to_json(settings, NULL, 0, &length, &error));
    char *text = must_allocate(length + 1, 1);
    assert_ok(sampler_settings_to_json(settings, text, length + 1, &length, &error));
    return text;
}

static void check_round_trip(const sampler_settings *settings) {
    char *text = to_json(settings);
    sampler_settings *again = NULL;
    assert_ok(sampler_settings_from_json(text, strlen(text), NULL, &again, &error));
    char *text_again = to_json(again);
    require(strcmp(text, text_again) == 0, "%s\nread back as\n%s", text, text_again);
    free(text);
    free(text_again);
    sampler_settings_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sampler_settings *settings = NULL;
    sampler_error error;
    const sampler_status status =
        sampler_settings_from_json((const char *)data, size, NULL, &settings, &error);
    check_error(status, &error);
    if (status == SAMPLER_OK) {
        check_round_trip(settings);
        sampler_layers layers = sampler_layers_init();
        layers.request_settings = settings;
        exercise_layers(&layers);
    }
    sampler_settings_destroy(settings);
    return 0;
}
