/* Memory for the length of one call, from Jansson's allocator. */
#ifndef SMP_JSON_SCRATCH_H
#define SMP_JSON_SCRATCH_H

#include <sampler.h>

/* Null if there is no memory. */
void *smp_json_allocate(size_t size);
void smp_json_release(void *memory);

/* A setting's value as text to be released, which is empty if it is absent; null for no memory. */
char *smp_json_format(const sampler_settings *settings, const char *name);

#endif
