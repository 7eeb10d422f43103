# It borrows the speed benchmark's rows and clock.
if not meson.is_cross_build() and host_machine.system() != 'windows'
  executable('sampler-bench-banned', 'banned.c', '../speed/inputs.c', '../speed/timing.c',
    c_args: '-D_POSIX_C_SOURCE=200809L',
    dependencies: [npy_dep, sampler_internal_dep, math_dep])
endif
