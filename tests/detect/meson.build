foreach suite : ['promises', 'rewind', 'text_detector', 'words']
  test('detect_' + suite,
       executable('test_detect_' + suite, 'test_' + suite + '.c', 'texts.c',
                  dependencies: [support_dep, sampler_internal_dep]),
       suite: 'detect', kwargs: cmocka_tap)
endforeach

if not meson.is_cross_build() and host_machine.system() == 'linux' and \
   get_option('b_sanitize') == 'none'
  test('text_detector_links_64_kb_at_most', find_program('links_small'), args: cc.cmd_array(),
       suite: 'detect')
  test('detect_floors', find_program('test_floors.py'), args: sampler_shared, suite: 'detect',
       timeout: 120)
endif
