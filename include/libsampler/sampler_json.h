/* Settings from and to JSON. This part is optional: link sampler-json, which needs Jansson.
 *
 * The rules at the top of <sampler.h> hold here too. Memory that is needed only during a call
 * comes from Jansson's allocator, which json_set_alloc_funcs replaces. Jansson 2.14's parser
 * can overrun a buffer when that allocator returns null, so bound the text rather than the
 * allocator. */
#ifndef LIBSAMPLER_JSON_H
#define LIBSAMPLER_JSON_H

#include "sampler.h"
#include "tokenizer_json.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Checked before anything is built, so that a refusal is quick and takes no memory. */
#define SAMPLER_MAX_JSON_BYTES 134217728
#define SAMPLER_MAX_JSON_DEPTH 128
#define SAMPLER_MAX_JSON_VALUES 6291456     /* in the whole text, keys included */
#define SAMPLER_MAX_JSON_CONTAINERS 1310720 /* arrays and objects among those */

/* Reads a layer from a JSON object: a whole request body, a generation_config.json or a preset.
 * Keys that are not about sampling are passed over. One that is not supported, or that looks like
 * a misspelt setting, becomes a warning of the chains made from these settings. */
SAMPLER_API sampler_status sampler_settings_from_json(const char *text, size_t length,
                                                      const sampler_allocator *allocator,
                                                      sampler_settings **settings,
                                                      sampler_error *error);

/* Writes the values that are present as one JSON object, which reads back the same, and sets
 * `length` to that of the text without its NUL. A null buffer asks for the length alone. It fails
 * if the buffer is too short, or if a string is not UTF-8. */
SAMPLER_API sampler_status sampler_settings_to_json(const sampler_settings *settings, char *buffer,
                                                    size_t capacity, size_t *length,
                                                    sampler_error *error);

/* The two halves of sampler_settings_from_json, for a host that reads the rest of the body too. */
struct json_t;

/* Parses UTF-8 within the limits above; the caller releases the result with json_decref. It skips
 * a byte-order mark and refuses a repeated key. NaN, Infinity and integers too long for Jansson
 * become strings. */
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
