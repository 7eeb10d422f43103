# It loads the peer with dlopen and reads a POSIX clock.
if have_threads and not meson.is_cross_build() and host_machine.system() != 'windows'
  executable('sampler-bench',
    'inputs.c', 'main.c', 'operations.c', 'peer.c', 'steps.c', 'timing.c', 'workload.c',
    c_args: '-D_POSIX_C_SOURCE=200809L',
    dependencies: [sampler_internal_dep, npy_dep, math_dep, threads_dep,
                   cc.find_library('dl', required: false)])
endif
