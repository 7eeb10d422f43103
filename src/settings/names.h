/* From any name in use to its setting, and from a misspelt one to the nearest. */
#ifndef SMP_NAMES_H
#define SMP_NAMES_H

#include "settings/table.h"

typedef struct smp_named {
    smp_setting setting; /* SMP_SETTING_COUNT for an unknown name */
    smp_setting object;  /* before the dot in "in_reasoning.top_k"; else SMP_SETTING_COUNT */
    bool yields;         /* a client's name, which gives way to the setting's own and its aliases */
} smp_named;

SMP_INTERNAL smp_named smp_setting_named(const char *name);

/* Without a start such as GGUF's "general.sampling.". */
SMP_INTERNAL const char *smp_without_namespace(const char *name);

/* The start of a name. */
typedef struct smp_name {
    char text[64];
} smp_name;

SMP_INTERNAL smp_name smp_snake_case(const char *name);

/* The name or alias that is a slip or two away; empty if there is none. */
SMP_INTERNAL smp_name smp_nearest_name(const char *name);

#endif
