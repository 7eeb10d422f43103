/* The short name of <libsampler/sampler.h>, for a host that has no sampler.h of its own. */
#include "libsampler/sampler.h"
