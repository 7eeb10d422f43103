foreach name : ['allocation', 'arguments', 'extremes', 'limits']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep),
       suite: 'faults', kwargs: cmocka_tap)
endforeach

if jansson_dep.found()
  test('json_faults',
    executable('test_json_faults', 'test_json_faults.c',
               dependencies: [support_dep, sampler_json_dep]),
    suite: 'faults', kwargs: cmocka_tap)
endif
