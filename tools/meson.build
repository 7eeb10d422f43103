if jansson_dep.found()
  subdir('inspect')
endif
