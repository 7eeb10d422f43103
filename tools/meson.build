# sampler-inspect's reader of .npy files, which the speed benchmark has even without Jansson.
npy_dep = declare_dependency(sources: files('inspect/npy.c'), include_directories: 'inspect',
                             dependencies: sampler_dep)

if jansson_dep.found()
  subdir('inspect')
endif
if not meson.is_cross_build()
  subdir('fit_detector')
endif
