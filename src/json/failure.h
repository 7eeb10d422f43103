/* Filling in a sampler_error from outside the core. */
#ifndef SMP_JSON_FAILURE_H
#define SMP_JSON_FAILURE_H

#include <jansson.h>
#include <sampler_json.h>

/* Bytes of the message that are not printable ASCII become \xNN. */
void smp_json_set_error(sampler_error *error, sampler_status status, const char *format, ...)
    JANSSON_ATTRS((format(printf, 3, 4)));

#define JSON_FAIL(error, status, ...)                                                              \
    (smp_json_set_error(error, status, __VA_ARGS__), (sampler_status)(status))

#define JSON_TRY(call)                                                                             \
    do {                                                                                           \
        const sampler_status tried = (call);                                                       \
        if (tried != SAMPLER_OK) {                                                                 \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#define JSON_REQUIRE(pointer, error)                                                               \
    do {                                                                                           \
        if ((pointer) == NULL) {                                                                   \
            return JSON_FAIL(error, SAMPLER_ERROR_ARGUMENT, "%s is null", #pointer);               \
        }                                                                                          \
    } while (0)

static inline sampler_status smp_json_out_of_memory(sampler_error *error) {
    return JSON_FAIL(error, SAMPLER_ERROR_MEMORY, "out of memory for JSON");
}

typedef struct smp_json_excerpt {
    char text[96];
} smp_json_excerpt;

/* The start of a value, for a message. */
smp_json_excerpt smp_json_shown(const json_t *value);

#endif
