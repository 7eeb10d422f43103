core_sources = []
foreach part : ['base', 'kernels', 'vocab', 'settings', 'candidates', 'history', 'loop', 'stopping',
                'stages', 'chain', 'compile', 'sequence', 'snapshot']
  subdir(part)
endforeach

sampler_static = static_library('sampler', core_sources,
  include_directories: private_include,
  gnu_symbol_visibility: 'hidden')
sampler_shared = shared_library('sampler', core_sources,
  include_directories: private_include,
  c_args: '-DSAMPLER_BUILDING_SHARED',
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version())

sampler_dep = declare_dependency(link_with: sampler_static, include_directories: public_include)

# For tests and benchmarks that reach inside.
sampler_internal_dep = declare_dependency(link_with: sampler_static,
                                          include_directories: private_include)

if jansson_dep.found()
  subdir('json')
endif
