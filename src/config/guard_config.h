/* From resolved settings to the rules for stopping and for loops. */
#ifndef SMP_GUARD_CONFIG_H
#define SMP_GUARD_CONFIG_H

#include "guard/stopping.h"

#endif
