core_sources += files('breakers.c', 'custom.c', 'edit_list.c', 'registry.c')

# Each row of the registry names a stage's file.
foreach row : import('fs').read('registry.h').split('\n')
  if row.startswith('    ROW(')
    core_sources += files(row.split('(')[1].split(')')[0] + '.c')
  endif
endforeach
