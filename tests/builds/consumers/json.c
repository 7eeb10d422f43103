/* A program that uses the installed JSON part. */
#include <sampler_json.h>

#include <stdio.h>
#include <string.h>

int main(void) {
    const char *request = "{\"top_k\": 40, \"messages\": []}";
    sampler_error error;
    sampler_settings *settings = NULL;
    char written[64];
    size_t length = 0;
    const bool failed =
        sampler_settings_from_json(request, strlen(request), NULL, &settings, &error) ||
        sampler_settings_to_json(settings, written, sizeof written, &length, &error);
    sampler_settings_destroy(settings);
    puts(failed ? error.message : written);
    return failed;
}
