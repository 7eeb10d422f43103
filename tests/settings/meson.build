foreach name : ['assignments', 'numbers', 'store', 'layers', 'orders', 'by_span']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep),
       suite: 'settings')
endforeach

if jansson_dep.found()
  test('json', executable('test_json', 'test_json.c', dependencies: [support_dep, sampler_json_dep]),
       suite: 'settings')
endif
