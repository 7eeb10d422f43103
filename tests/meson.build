cmocka_dep = dependency('cmocka', required: get_option('tests'))
if not cmocka_dep.found()
  subdir_done()
endif

# For test(): cmocka then reports each case to meson.
cmocka_tap = {'protocol': 'tap', 'env': {'CMOCKA_MESSAGE_OUTPUT': 'TAP'}}

test_include = include_directories('.')
foreach part : ['support', 'kernels', 'settings',  'reference', 'stages', 'sequence',
                'guard', 'spans', 'detect', 'history', 'json', 'packages', 'faults', 'fuzz']
  subdir(part)
endforeach
subdir('builds')
subdir('inspect')
subdir('docs')
