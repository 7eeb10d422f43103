# The fuzzer takes the walk too.
control_lib = static_library('test_control', 'chat.c', 'walk.c', dependencies: support_dep)

foreach name : ['auto', 'detector', 'edits', 'escape', 'escape_text', 'hiding', 'loop_list', 'next',
                'propose', 'recovery', 'string_rewinds', 'walk']
  test(name, executable('test_' + name, 'test_' + name + '.c',
                        link_with: control_lib, dependencies: support_dep),
       suite: 'guard', kwargs: cmocka_tap)
endforeach

test('pattern',
  executable('test_pattern', 'test_pattern.c', dependencies: [support_dep, sampler_internal_dep]),
  suite: 'guard', kwargs: cmocka_tap)

test('snapshot_v2',
  executable('test_snapshot_v2', 'test_snapshot_v2.c',
             link_with: control_lib, dependencies: support_dep),
  args: files('v2.snapshot'),
  suite: 'guard', kwargs: cmocka_tap)

test('old_snapshots',
  executable('test_old_snapshots', 'test_old_snapshots.c',
             link_with: control_lib, dependencies: support_dep),
  args: files('format_2.snapshots'),
  suite: 'guard', kwargs: cmocka_tap)
