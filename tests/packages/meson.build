test('tokens_that_the_packages_draw',
     executable('packages-golden', 'golden.c', dependencies: sampler_dep),
     args: files('golden.txt'), suite: 'packages')
