/* The markers of the known chat formats. */
#ifndef SMP_CHAT_FORMATS_H
#define SMP_CHAT_FORMATS_H

#include "spans/markers.h"

enum { SMP_MOST_KNOWN_MARKERS = 32 };

/* A bit for each known marker whose format the vocabulary has tokens for. It reads every piece. */
SMP_INTERNAL uint32_t smp_known_markers_in(const sampler_vocab *vocab);

/* Writes those of `found` that are of this kind, and returns how many. */
SMP_INTERNAL size_t smp_known_markers(uint32_t found, smp_marker_kind kind,
                                      smp_list_entry *entries);

#endif
