/* What the steps of smp_resolve share. */
#ifndef SMP_RESOLVER_H
#define SMP_RESOLVER_H

#include "config/config.h"
#include "settings/store.h"

typedef struct smp_dialect smp_dialect;

/* The work on one span's values. */
typedef struct smp_resolver {
    const smp_config_input *input;
    const smp_dialect *dialect; /* known once the layers are stacked */
    sampler_settings *values;
    smp_warnings *warnings;
    sampler_error *error;
} smp_resolver;

/* Returns from its caller if the warning cannot be added. */
#define SMP_RESOLVER_WARN(r, ...) SMP_TRY(smp_warn((r)->warnings, (r)->error, __VA_ARGS__))

static inline smp_value *smp_value_of(const smp_resolver *r, smp_setting setting) {
    return &r->values->values[setting];
}

static inline smp_value_text smp_shown_value(const smp_resolver *r, smp_setting setting) {
    return smp_settings_shown(r->values, setting);
}

/* ---- detector_settings.c ---- */

SMP_INTERNAL sampler_status smp_add_family_detectors(const smp_resolver *r, const char *family);

/* Applies what a layer does to the detectors below it. Its single fields are copied afterwards. */
SMP_INTERNAL sampler_status smp_replace_detectors(const smp_resolver *r,
                                                  const sampler_settings *layer, smp_source source);

/* Once all layers are in: clamps the sizes, and checks the fields against each other. */
SMP_INTERNAL sampler_status smp_check_detectors(const smp_resolver *r);

/* ---- ranges.c ---- */

/* Reads each number as the dialect's engine does, and refuses each deferred error and each number
 * out of range that the engine would. After it, every value is within its range. */
SMP_INTERNAL sampler_status smp_check_ranges(const smp_resolver *r);

SMP_INTERNAL bool smp_is_in_range(smp_setting setting, double number);

/* ---- ceilings.c ---- */

SMP_INTERNAL sampler_status smp_apply_ceilings(const smp_resolver *r);

/* Under the server's ceilings, shortens a span's windows if its planned stages would be too slow.
 */
SMP_INTERNAL void smp_limit_windows(const smp_resolver *r, const smp_config *config, size_t span);

/* ---- order.c and plan.c ---- */

typedef struct smp_stage_list {
    const smp_stage_kind *kinds[SAMPLER_MAX_STAGES];
    size_t count;
} smp_stage_list;

/* What `order` spells, or else the dialect's order, stages that are off included. */
SMP_INTERNAL sampler_status smp_list_stages(const smp_resolver *r, smp_stage_list *listed);
SMP_INTERNAL bool smp_stage_list_has(const smp_stage_list *order, const smp_stage_kind *kind);
SMP_INTERNAL sampler_status smp_too_many_stages(const smp_resolver *r);

/* Lists the stages that any span's values turn on, and warns of each that a layer turned on and
 * that will not run. `r` is the answer's. */
SMP_INTERNAL sampler_status smp_plan_stages(const smp_resolver *r, smp_config *config);

#endif
