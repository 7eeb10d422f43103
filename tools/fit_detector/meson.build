# library.py builds trace.c itself, with the weights under test. This keeps it compiling.
static_library('trace', 'trace.c', dependencies: sampler_internal_dep)
