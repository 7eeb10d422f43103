#include "scratch.h"

#include <jansson.h>

void *smp_json_allocate(size_t size) {
    json_malloc_t allocate = NULL;
    json_get_alloc_funcs(&allocate, NULL);
    return allocate(size > 0 ? size : 1);
}

void smp_json_release(void *memory) {
    json_free_t release = NULL;
    json_get_alloc_funcs(NULL, &release);
    if (memory != NULL) {
        release(memory);
    }
}

char *smp_json_format(const sampler_settings *settings, const char *name) {
    const size_t size = sampler_settings_format(settings, name, NULL, 0) + 1;
    char *text = smp_json_allocate(size);
    if (text != NULL) {
        (void)sampler_settings_format(settings, name, text, size);
    }
    return text;
}
