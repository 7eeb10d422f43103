install_headers('../../include/sampler.h', '../../include/sampler.hpp')
install_subdir('../../include/libsampler', install_dir: get_option('includedir'))

pkgconfig = import('pkgconfig')
installed_library = get_variable('sampler_shared', sampler_static)
pkgconfig.generate(installed_library,
  name: 'sampler',
  description: 'From logits to the next token, and knowing when to stop')
if jansson_dep.found()
  pkgconfig.generate(sampler_json_lib,
    name: 'sampler-json',
    description: 'libsampler settings from and to JSON',
    requires: [installed_library, jansson_dep])
endif

# Written by hand, because meson's cmake module needs CMake to be installed.
cmake_dir = get_option('libdir') / 'cmake' / 'sampler'
to_prefix = []
foreach _ : cmake_dir.split('/')
  to_prefix += '..'
endforeach
relocatable = not import('fs').is_absolute(cmake_dir)
cmake_values = {
  'VERSION': meson.project_version(),
  'PREFIX': relocatable ? '${CMAKE_CURRENT_LIST_DIR}' / '/'.join(to_prefix) : get_option('prefix'),
  'INCLUDEDIR': get_option('includedir'),
}
foreach name : ['sampler-config.cmake', 'sampler-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values,
                 install_dir: cmake_dir)
endforeach
