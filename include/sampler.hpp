// The short name of <libsampler/sampler.hpp>, for a host that has no sampler.hpp of its own.
#include "libsampler/sampler.hpp"
