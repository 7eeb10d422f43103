/* From any name in use to its setting, and from a misspelt one to the nearest. */
#ifndef SMP_NAMES_H
#define SMP_NAMES_H

#include "settings/slice.h"
#include "settings/table.h"

/* How a value in a request is read, by the name that it comes under. Where two names of one setting
 * disagree, the later kind wins. */
typedef enum smp_name_kind {
    SMP_NAME_NONE,
    SMP_NAME_WEAK,    /* a client's, sent beside the usual one for another engine; also lenient */
    SMP_NAME_LENIENT, /* presets leave a blank entry under it for none */
    SMP_NAME_PLAIN,
    SMP_NAME_COMPLETION_LIMIT, /* these two win only in the dialects that say so */
    SMP_NAME_PREDICT_LIMIT
} smp_name_kind;

typedef struct smp_named {
    smp_setting setting; /* SMP_SETTING_COUNT for an unknown name */
    smp_setting object;  /* before the dot in "in_reasoning.top_k"; else SMP_SETTING_COUNT */
    smp_name_kind kind;
} smp_named;

SMP_INTERNAL smp_named smp_setting_named(const char *name);

/* Without a start such as GGUF's "general.sampling.". */
SMP_INTERNAL const char *smp_without_namespace(const char *name);

/* The name or alias that is a typo or two away; empty if there is none. */
SMP_INTERNAL smp_name smp_nearest_name(const char *name);

#endif
