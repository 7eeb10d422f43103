if jansson_dep.found()
  test('tokenizer', executable('test_tokenizer', 'test_tokenizer.c',
                               dependencies: [support_dep, sampler_json_dep]),
       suite: 'json', kwargs: cmocka_tap)
endif
