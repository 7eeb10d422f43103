# Also for the fuzzer and the speed benchmark.
npy_dep = declare_dependency(sources: files('npy.c'), include_directories: '.',
                             dependencies: sampler_dep)

sampler_inspect = executable('sampler-inspect',
  files('complaint.c', 'conversation.c', 'help.c', 'input.c', 'keys.c', 'loops.c', 'main.c',
        'messages.c', 'options.c', 'reply.c', 'request.c', 'sampling.c', 'scores.c', 'stream.c',
        'tables.c', 'text.c', 'text_file.c'),
  dependencies: [npy_dep, sampler_json_dep, math_dep],
  install: installing)
