project('consumer', 'c', 'cpp', default_options: ['cpp_std=c++17'])

sampler = dependency('sampler')
executable('generate', 'generate.c', dependencies: sampler)
executable('golden', 'golden.c', dependencies: sampler)
executable('stream', 'stream.cpp', dependencies: sampler)
