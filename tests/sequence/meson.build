foreach name : ['finishing', 'memory', 'replay', 'reports', 'snapshots', 'speculation', 'streaming']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep),
       suite: 'sequence')
endforeach

if have_threads
  test('threads',
    executable('test_threads', 'test_threads.c', dependencies: [support_dep, threads_dep]),
    suite: 'threads')
endif
