/* The headers' inline init functions, exported for languages that cannot call a C header.
 *
 * These return their structs by value, so a caller's buffer has the size of the release that it was
 * built for. Once such a struct grows, the exported name must go on returning the old one, and the
 * header must give the new one another symbol; .ci/steps/abi refuses anything else. */
#ifndef SAMPLER_INLINE
#define SAMPLER_INLINE SAMPLER_API extern inline
#endif

#include "sampler.h"
