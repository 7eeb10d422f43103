/* Release 0.1.0's sampler_json.h, without its comments. Never edit it. */
#ifndef SAMPLER_JSON_H
#define SAMPLER_JSON_H
#include "sampler.h"
#ifdef __cplusplus
extern "C" {
#endif
#define SAMPLER_MAX_JSON_BYTES 134217728
#define SAMPLER_MAX_JSON_DEPTH 128
#define SAMPLER_MAX_JSON_VALUES 6291456
#define SAMPLER_MAX_JSON_CONTAINERS 1310720
#define SAMPLER_MAX_JSON_KEYS 4096
SAMPLER_API sampler_status sampler_settings_from_json(const char *text, size_t length,
                                                      const sampler_allocator *allocator,
                                                      sampler_settings **settings,
                                                      sampler_error *error);
SAMPLER_API sampler_status sampler_settings_to_json(const sampler_settings *settings, char *buffer,
                                                    size_t capacity, size_t *length,
                                                    sampler_error *error);
struct json_t;
SAMPLER_API sampler_status sampler_json_parse(const char *text, size_t length, struct json_t **json,
                                              sampler_error *error);
SAMPLER_API sampler_status sampler_settings_from_jansson(const struct json_t *object,
                                                         const sampler_allocator *allocator,
                                                         sampler_settings **settings,
                                                         sampler_error *error);
#ifdef __cplusplus
}
#endif
#endif
