json_sources = files('excerpt.c', 'parse.c', 'read.c', 'scratch.c', 'tokenizer.c',
                     'tokenizer_scan.c', 'write.c')
sampler_json_static = static_library('sampler-json', json_sources,
  include_directories: private_include,
  c_args: strict_float,
  dependencies: jansson_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: installing)
sampler_json_lib = sampler_json_static

# Not on Windows, where one export macro cannot serve a library and another that imports it.
if host_machine.system() not in ['windows', 'cygwin', 'emscripten']
  sampler_json_lib = shared_library('sampler-json',
    # The core does not export its helpers, so this library takes the objects that it needs.
    objects: [sampler_json_static.extract_all_objects(recursive: false),
              sampler_static.extract_objects(core_helpers)],
    sources: '../vocab/piece_format.c',
    include_directories: private_include,
    gnu_symbol_visibility: 'hidden',
    link_with: sampler_shared,
    dependencies: jansson_dep,
    version: meson.project_version(),
    soversion: soversion,
    build_by_default: installing,
    install: installing)
endif

sampler_json_dep = declare_dependency(link_with: sampler_json_static,
                                      dependencies: [sampler_dep, jansson_dep])
if installing
  install_headers('../../include/sampler_json.h')
endif
