sampler_json_lib = static_library('sampler-json',
  files('failure.c', 'other_keys.c', 'parse.c', 'read.c', 'scratch.c', 'values.c', 'write.c'),
  include_directories: public_include,
  dependencies: jansson_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: installing)

sampler_json_dep = declare_dependency(link_with: sampler_json_lib,
                                      dependencies: [sampler_dep, jansson_dep])
if installing
  install_headers('../../include/sampler_json.h')
endif
