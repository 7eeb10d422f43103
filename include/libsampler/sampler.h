/* The C interface, under a name that cannot clash with a host's own sampler.h. */
#include "../sampler.h"
