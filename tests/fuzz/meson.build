# tests/fuzz/run sets up such a build.
if '-fsanitize=fuzzer-no-link' not in get_option('c_args')
  subdir_done()
endif

fuzzers = []
foreach name : ['calls', 'controls', 'detector', 'json', 'npy', 'operator', 'settings',
                'snapshot', 'tokenizer']
  fuzzers += executable('fuzz_' + name, name + '.c',
    link_with: [control_lib, trial_lib],
    link_args: '-fsanitize=fuzzer',
    dependencies: [support_dep, sampler_json_dep, name == 'npy' ? npy_dep : []])
endforeach
alias_target('fuzzers', fuzzers)
