cmocka_dep = dependency('cmocka', required: get_option('tests'))
if not cmocka_dep.found()
  subdir_done()
endif

test_include = include_directories('.')
foreach part : ['support', 'kernels', 'settings',  'reference', 'stages', 'sequence',
                'guard', 'spans', 'detect', 'history', 'json', 'packages', 'faults', 'fuzz']
  subdir(part)
endforeach
subdir('builds')
subdir('inspect')
subdir('docs')
