#include "excerpt.h"

#include <string.h>

static int append_to_excerpt(const char *bytes, size_t count, void *excerpt) {
    char *text = ((smp_json_excerpt *)excerpt)->text;
    const size_t length = strlen(text);
    const size_t room = sizeof(smp_json_excerpt) - sizeof "..." - length;
    memcpy(text + length, bytes, count < room ? count : room);
    return count > room ? -1 : 0;
}

smp_json_excerpt smp_json_shown(const json_t *value) {
    smp_json_excerpt excerpt = {""};
    if (json_dump_callback(value, append_to_excerpt, &excerpt,
                           JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) != 0) {
        memcpy(excerpt.text + strlen(excerpt.text), "...", sizeof "...");
    }
    return excerpt;
}
