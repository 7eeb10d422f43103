/* The detector on its own, for the chain's code to create. */
#ifndef SMP_LOOP_DETECTOR_H
#define SMP_LOOP_DETECTOR_H

#include "loop/detectors.h"

/* An empty detector with room for `length` tokens. */
SMP_INTERNAL sampler_status smp_detector_create(const sampler_vocab *vocab,
                                                const smp_loop_config *config, size_t length,
                                                sampler_detector **detector, sampler_error *error);

#endif
