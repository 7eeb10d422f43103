trial_lib = static_library('trial', reference_sources,
  'trial/scenario.c', 'trial/stage_settings.c', 'trial/trial.c', 'trial/verdict.c',
  dependencies: support_dep)

foreach name : ['against_reference', 'bad_input', 'banned', 'composing', 'deferred', 'draw', 'edges',
                'rules']
  test(name,
    executable('test_' + name, 'test_' + name + '.c', link_with: trial_lib,
               dependencies: support_dep),
    suite: 'stages', kwargs: cmocka_tap)
endforeach

test('repeats',
  executable('test_repeats', 'test_repeats.c', dependencies: [support_dep, sampler_internal_dep]),
  suite: 'stages', kwargs: cmocka_tap)

if not meson.is_cross_build() and cc.get_argument_syntax() == 'gcc'
  test('recipe', find_program('recipe/test_recipe.py'), args: cc.cmd_array(), suite: 'stages',
       timeout: 120)
endif
