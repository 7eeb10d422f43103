# The JSON part's shared library takes these too.
core_helpers = files('error.c', 'json_escape.c', 'memory.c', 'sized_struct.c', 'utf8.c')
core_sources += [core_helpers, files('id_set.c', 'math.c', 'sort.c', 'version.c')]
