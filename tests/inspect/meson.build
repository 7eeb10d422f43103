if is_variable('sampler_inspect') and not meson.is_cross_build()
  test('inspect', find_program('python3'),
       args: files('test_inspect.py'),
       env: {'SAMPLER_INSPECT': sampler_inspect.full_path()},
       depends: sampler_inspect,
       timeout: 120,
       suite: 'inspect')
endif
