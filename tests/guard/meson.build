# The fuzzer takes the walk too.
control_lib = static_library('test_control', 'chat.c', 'walk.c', dependencies: support_dep)

foreach name : ['edits', 'escape', 'escape_text', 'hiding', 'loop_list', 'next', 'walk']
  test(name, executable('test_' + name, 'test_' + name + '.c',
                        link_with: control_lib, dependencies: support_dep),
       suite: 'guard')
endforeach

test('snapshot_v2',
  executable('test_snapshot_v2', 'test_snapshot_v2.c',
             link_with: control_lib, dependencies: support_dep),
  args: files('v2.snapshot'),
  suite: 'guard')
