test('golden_hash', executable('golden', 'golden.c', dependencies: sampler_dep), timeout: 300)
test('kernels_agree', executable('kernel-checker', 'checker.c', dependencies: sampler_internal_dep),
     timeout: 300)

# Under sanitizers, SIMDe takes longer to compile than the whole library.
if (host_machine.cpu_family() == 'x86_64' and not meson.is_cross_build()
    and get_option('b_sanitize') == 'none' and cc.has_header('simde/x86/avx512.h'))
  emulated = executable('kernel-checker-avx512', 'checker.c', 'avx512_emulated.c',
    c_args: ['-DSMP_AVX512_EMULATED', '-Wno-psabi'],
    override_options: ['optimization=1'],
    dependencies: [sampler_internal_dep, math_dep])
  test('avx512_agrees_in_emulation', emulated, timeout: 300)
endif
