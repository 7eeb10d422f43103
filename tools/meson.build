if jansson_dep.found()
  subdir('inspect')
endif
if not meson.is_cross_build()
  subdir('fit_detector')
endif
