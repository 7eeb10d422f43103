/* The command line. */
#ifndef INSPECT_OPTIONS_H
#define INSPECT_OPTIONS_H

#include "complaint.h"
#include "keys.h"

typedef enum task { TASK_SERVE, TASK_HELP, TASK_VERSION, TASK_LIST_SETTINGS } task;

typedef struct options {
    task task;
    bool as_json;
    const char *path;                      /* null if none was given */
    json_t *keys;                          /* of a request, but for the layers */
    sampler_settings *layers[LAYER_COUNT]; /* from files and flags */
} options;

/* Release them also after a failure. */
bool options_parse(char **arguments, options *chosen, sampler_error *error);
void options_release(options *chosen);

#endif
