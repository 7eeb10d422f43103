# ctypes loads the shared library into this machine's Python, which has no sanitizer runtime.
if not meson.is_cross_build() and get_option('b_sanitize') == 'none'
  test('binding', find_program('python3'),
    args: files('test_binding.py'),
    env: {
      'PYTHONDONTWRITEBYTECODE': '1',
      'PYTHONPATH': meson.project_source_root() / 'bindings' / 'python',
      'SAMPLER_LIBRARY': sampler_shared.full_path(),
    },
    depends: sampler_shared)
endif
