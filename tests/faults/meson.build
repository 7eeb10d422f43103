foreach name : ['allocation', 'extremes', 'limits']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep),
       suite: 'faults')
endforeach

if jansson_dep.found()
  executable('growth', 'growth.c', dependencies: [support_dep, sampler_json_dep])
endif
