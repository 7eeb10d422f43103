test('golden_hash', executable('golden', 'golden.c', dependencies: sampler_dep), timeout: 300)
test('kernels_agree', executable('kernel-checker', 'checker.c', dependencies: sampler_internal_dep),
     timeout: 300)
