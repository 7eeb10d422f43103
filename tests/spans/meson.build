foreach name : ['spans', 'thoughts']
  test(name, executable('test_' + name, 'test_' + name + '.c',
                        link_with: control_lib, dependencies: support_dep),
       suite: 'spans')
endforeach
