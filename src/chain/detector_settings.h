/* How the settings of the loop detectors combine across layers. */
#ifndef SMP_DETECTOR_SETTINGS_H
#define SMP_DETECTOR_SETTINGS_H

#include "settings/store.h"

SMP_INTERNAL void smp_detector_settings_add_family(sampler_settings *resolved, const char *family);

/* Applies what a layer does to the detectors below it: its `loop_detection` string, and a
 * `max_pattern_size` of 0. The layer's single fields are to be copied afterwards. */
SMP_INTERNAL sampler_status smp_detector_settings_start_layer(sampler_settings *resolved,
                                                              const sampler_settings *layer,
                                                              smp_source source,
                                                              sampler_error *error);

/* Once all layers are in: clamps the sizes, and checks the fields against each other. */
SMP_INTERNAL sampler_status smp_detector_settings_settle(sampler_settings *resolved,
                                                         sampler_error *error);

#endif
