support_dep = declare_dependency(
  link_with: static_library('test_support',
    'chi_squared.c', 'exercise.c', 'ledger.c', 'likeness.c', 'recipe.c', 'rig.c', 'rows.c',
    include_directories: test_include,
    dependencies: [sampler_dep, cmocka_dep]),
  include_directories: test_include,
  dependencies: [sampler_dep, cmocka_dep, math_dep])
