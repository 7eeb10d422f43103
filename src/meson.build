core_sources = []
# Each folder may use only those before it; tests/builds/layers.py reads this list.
foreach part : ['base', 'kernels', 'vocab', 'history', 'text', 'candidates', 'detect', 
                'spans', 'guard', 'settings', 'stages', 'config', 'chain', 'sequence',
                'snapshot', 'self_test']
  subdir(part)
endforeach

sampler_static = static_library('sampler', core_sources,
  include_directories: private_include,
  c_args: [strict_float, cc.get_supported_arguments('-Wdouble-promotion')],
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: installing)

if host_machine.system() in ['windows', 'cygwin']
  # Exports are marked in the object files there, so the static library's cannot be reused.
  sampler_shared = shared_library('sampler', core_sources,
    include_directories: private_include,
    c_args: [strict_float, '-DSAMPLER_BUILDING_SHARED'],
    version: meson.project_version(),
    soversion: soversion,
    build_by_default: installing,
    install: installing)
elif host_machine.system() != 'emscripten'
  sampler_shared = shared_library('sampler',
    objects: sampler_static.extract_all_objects(recursive: false),
    version: meson.project_version(),
    soversion: soversion,
    build_by_default: installing,
    install: installing)
endif

# .ci/steps/cross tests the two-file copy, compiled under a host's flags, in the library's place.
sampler_linked = sampler_static
if get_option('core_object') != ''
  sampler_linked = static_library('sampler-copy', objects: get_option('core_object'))
endif

sampler_dep = declare_dependency(link_with: sampler_linked, include_directories: public_include)
meson.override_dependency('sampler', sampler_dep)

# For tests and benchmarks that reach inside.
sampler_internal_dep = declare_dependency(link_with: sampler_linked,
                                          include_directories: private_include)

if jansson_dep.found()
  subdir('json')
  meson.override_dependency('sampler-json', sampler_json_dep)
endif
if installing
  subdir('packaging')
endif
