model_lib = static_library('test_model', 'model.c', dependencies: support_dep)

foreach name : ['formats', 'scan', 'spans', 'thoughts']
  test(name, executable('test_' + name, 'test_' + name + '.c',
                        link_with: [control_lib, model_lib],
                        dependencies: [support_dep, sampler_internal_dep]),
       suite: 'spans', kwargs: cmocka_tap)
endforeach
