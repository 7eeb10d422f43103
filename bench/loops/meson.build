# It reads a POSIX clock.
if not meson.is_cross_build() and host_machine.system() != 'windows'
  executable('sampler-bench-loops', 'cost.c',
    c_args: '-D_POSIX_C_SOURCE=200809L',
    dependencies: sampler_internal_dep)
endif
