texts = ['lines.c', 'texts.c']
foreach suite, more : {'auto': texts, 'promises': texts, 'detector': [], 'detectors': [],
                       'rewind': []}
  test('loop_' + suite,
       executable('test_loop_' + suite, 'test_' + suite + '.c', more,
                  dependencies: [support_dep, sampler_internal_dep]))
endforeach
