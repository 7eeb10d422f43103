core_sources += files('avx2.c', 'avx512.c', 'cpu.c', 'kernels.c', 'neon.c', 'scalar.c', 'wasm.c')
