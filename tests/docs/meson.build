if have_cpp and not meson.is_cross_build()
  sanitizers = get_option('b_sanitize')
  foreach page : ['README.md', 'docs/getting-started.md', 'docs/streaming.md', 'docs/building.md',
                  'docs/loops.md']
    test('code_blocks_of_' + page.underscorify(), find_program('run_code_blocks.py'),
         args: [meson.project_source_root() / page, sampler_static,
                sanitizers == 'none' ? [] : ['-fsanitize=' + sanitizers]],
         env: {'CC': ' '.join(cc.cmd_array()),
               'CXX': ' '.join(meson.get_compiler('cpp').cmd_array())},
         suite: 'docs')
  endforeach
endif
