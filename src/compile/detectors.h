/* How the settings of the loop detectors combine across layers. */
#ifndef SMP_COMPILE_DETECTORS_H
#define SMP_COMPILE_DETECTORS_H

#include "settings/store.h"

SMP_INTERNAL void smp_detectors_add_family(sampler_settings *sheet, const char *family);

/* Applies what a layer does to the detectors below it: its `loop_detection` string, and a
 * `max_pattern_size` of 0. The layer's single fields are to be copied afterwards. */
SMP_INTERNAL sampler_status smp_detectors_start_layer(sampler_settings *sheet,
                                                      const sampler_settings *layer,
                                                      smp_source source, sampler_error *error);

/* Once all layers are in: clamps the sizes, and checks the fields against each other. */
SMP_INTERNAL sampler_status smp_detectors_settle(sampler_settings *sheet, sampler_error *error);

#endif
