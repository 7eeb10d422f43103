shared_module('trace', 'trace.c', dependencies: sampler_internal_dep, name_suffix: 'so',
              build_by_default: false)
