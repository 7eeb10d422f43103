foreach suite, more : {'auto': ['texts.c'], 'detector': [], 'detectors': []}
  test('loop_' + suite,
       executable('test_loop_' + suite, 'test_' + suite + '.c', more,
                  dependencies: [support_dep, sampler_internal_dep]))
endforeach
