/* The short name of <libsampler/sampler_json.h>, for a host that has no sampler_json.h of its own.
 */
#include "libsampler/sampler_json.h"
