# The Python package, which pip builds through pyproject.toml. The library is linked into it.
add_languages('cpp', native: false)
python = import('python').find_installation(pure: false)

# Two packages from pip carry sources, with no build files for meson: nanobind, and Apache TVM's FFI
# for dlpack.h, since distributions' copies of that are too old to have the exchange API.
locate = 'import importlib.util as u; print(u.find_spec("@0@").submodule_search_locations[0], end="")'
nanobind = run_command(python, '-c', locate.format('nanobind'), check: true).stdout()
tvm_ffi = run_command(python, '-c', locate.format('tvm_ffi'), check: true).stdout()
dlpack_dep = declare_dependency(compile_args: '-isystem' + tvm_ffi / 'include')
nanobind_dep = declare_dependency(
  compile_args: ['-isystem' + nanobind / 'include', '-isystem' + nanobind / 'ext/robin_map/include',
                 '-DNDEBUG', '-DNB_COMPACT_ASSERTIONS', '-DNB_DOMAIN=libsampler',
                 meson.get_compiler('cpp').get_supported_arguments('-fno-strict-aliasing',
                                                                   '-ffp-contract=off')],
  dependencies: python.dependency(include_type: 'system'))
nanobind_lib = static_library('nanobind', nanobind / 'src/nb_combined.cpp',
  dependencies: nanobind_dep,
  gnu_symbol_visibility: 'hidden',
  override_options: ['warning_level=0', 'werror=false', 'optimization=2'])

python.extension_module('_core',
  files('core/arrays.cpp', 'core/batch.cpp', 'core/chain.cpp', 'core/decoding.cpp',
        'core/detector.cpp', 'core/edits.cpp', 'core/module.cpp', 'core/reports.cpp',
        'core/rows.cpp', 'core/settings.cpp', 'core/state.cpp', 'core/text.cpp',
        'core/text_detector.cpp', 'core/values.cpp', 'core/vocab.cpp'),
  dependencies: [nanobind_dep, dlpack_dep, sampler_dep],
  link_with: nanobind_lib,
  # Another copy of the library in the process must not stand in for this one.
  link_args: meson.get_compiler('cpp').get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'hidden',
  # As one unit it reads nanobind's headers once.
  override_options: ['unity=on', 'unity_size=64', 'optimization=2', 'warning_level=2'],
  subdir: 'libsampler',
  install: true)

install_subdir('libsampler',
  install_dir: python.get_install_dir(),
  install_tag: 'python-runtime',
  exclude_directories: ['__pycache__', 'audit/__pycache__', 'for_transformers/__pycache__',
                        'for_vllm/__pycache__', 'proxy/__pycache__'])
