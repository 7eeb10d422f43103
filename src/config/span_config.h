/* From resolved settings to the markers of spans. */
#ifndef SMP_SPAN_CONFIG_H
#define SMP_SPAN_CONFIG_H

#include "spans/markers.h"

#endif
