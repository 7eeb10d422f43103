foreach name : ['assignments', 'numbers', 'store', 'layers', 'orders', 'by_span']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep),
       suite: 'settings', kwargs: cmocka_tap)
endforeach

test('row_and_stop_rules',
     executable('test_row_and_stop_rules', 'test_row_and_stop_rules.c', dependencies: support_dep),
     args: files('transformers.snapshot'), suite: 'settings', kwargs: cmocka_tap)

if jansson_dep.found()
  foreach name : ['json', 'requests']
    test(name, executable('test_' + name, 'test_' + name + '.c',
                          dependencies: [support_dep, sampler_json_dep]),
         suite: 'settings', kwargs: cmocka_tap)
  endforeach
endif
