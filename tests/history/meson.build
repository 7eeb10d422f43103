foreach name : ['drafts']
  test(name,
    executable('test_' + name, 'test_' + name + '.c',
               dependencies: [support_dep, sampler_internal_dep]),
    suite: 'history', kwargs: cmocka_tap)
endforeach
