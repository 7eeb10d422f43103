// The C++ interface, under a name that cannot clash with a host's own sampler.hpp.
#include "../sampler.hpp"
