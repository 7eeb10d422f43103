texts = ['lines.c', 'texts.c']
suites = {'auto': texts, 'detector': [], 'detectors': [], 'rewind': []}
# Slow in an emulator, where the digest in `auto` shows that the scores are the same.
if not meson.is_cross_build()
  suites += {'promises': texts}
endif
foreach suite, more : suites
  test('loop_' + suite,
       executable('test_loop_' + suite, 'test_' + suite + '.c', more,
                  dependencies: [support_dep, sampler_internal_dep]))
endforeach
