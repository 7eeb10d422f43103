# It borrows the tests' counting allocator and rows.
if is_variable('support_dep') and jansson_dep.found()
  executable('sampler-bench-growth', 'growth.c', dependencies: [support_dep, sampler_json_dep])
endif
