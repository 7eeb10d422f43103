if have_cpp
  foreach name : jansson_dep.found() ? ['cpp_header', 'cpp_calls'] : ['cpp_header']
    test(name, executable('test_' + name, 'test_' + name + '.cpp',
      dependencies: [name == 'cpp_calls' ? sampler_json_dep : sampler_dep, cmocka_dep],
      override_options: ['cpp_eh=none', 'cpp_rtti=false', 'optimization=0',
                         name == 'cpp_calls' ? 'cpp_std=c++20' : 'cpp_std=c++17']),
         kwargs: cmocka_tap)
  endforeach
endif

test('version', executable('test_version', 'test_version.c',
  c_args: '-DPROJECT_VERSION="@0@"'.format(meson.project_version()),
  include_directories: test_include,
  dependencies: [sampler_dep, cmocka_dep]),
     kwargs: cmocka_tap)

test('special_values', executable('special_values', 'special_values.c', dependencies: sampler_dep))

if meson.is_cross_build()
  subdir_done()
endif

test('every_c_function_has_a_cpp_counterpart', find_program('counterparts'))
test('amalgamate', find_program('test_amalgamate.py'))

if host_machine.system() == 'linux' and get_option('b_sanitize') == 'none'
  # Two sources that use one name build apart, but not once they are pasted together.
  test('two_file_copy_compiles', find_program('env'),
       args: [cc.cmd_array(), '-Wall', '-Werror', '-fsyntax-only', two_files[0]])
  test('folders_keep_their_order', find_program('layers.py'), args: sampler_static)
  test('shared_library_exports_exactly_the_public_functions', find_program('exports'),
       args: [sampler_shared, two_files[1]])
endif

runner_outputs = {
  'generate': 'It goes on and on and on and [loop]',
  'own_stage': '0.488 0.361 0.147 0.004 0.000',
  'stream': 'Hello, world [stop_string]',
  'threads': '4 threads drew the same tokens as one',
}
foreach name, runner : get_variable('runners', {})
  test('example_' + name, find_program('prints'), args: [runner_outputs[name], runner],
       suite: name == 'threads' ? 'threads' : 'examples')
endforeach
