# tests/builds checks what each of these prints.
runners = {}
foreach name : ['generate', 'own_stage']
  runners += {name: executable(name, name + '.c', dependencies: sampler_dep)}
endforeach
if have_cpp
  runners += {'stream': executable('stream', 'stream.cpp', dependencies: sampler_dep)}
endif
if have_cpp and have_threads
  runners += {
    'threads': executable('threads', 'threads.cpp', dependencies: [sampler_dep, threads_dep]),
  }
endif
