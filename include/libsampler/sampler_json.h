/* The JSON part, beside <libsampler/sampler.h>. */
#include "../sampler_json.h"
