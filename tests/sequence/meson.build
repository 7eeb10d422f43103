foreach name : ['finishing', 'memory', 'ownership', 'pieces', 'replay', 'reports', 'scoring',
                'snapshots', 'speculation', 'streaming']
  test(name, executable('test_' + name, 'test_' + name + '.c', dependencies: support_dep),
       suite: 'sequence', kwargs: cmocka_tap)
endforeach

test('released_snapshot',
  executable('test_released_snapshot', 'test_released_snapshot.c', dependencies: support_dep),
  args: files('released.snapshot'),
  suite: 'sequence', kwargs: cmocka_tap)

if have_threads
  test('threads',
    executable('test_threads', 'test_threads.c', dependencies: [support_dep, threads_dep]),
    suite: 'threads', kwargs: cmocka_tap)
endif
