# Packing the fields of small structs into vectors makes loads wait for the stores before them.
la_args = ['-fno-tree-slp-vectorize']

# What the `simd` and the `lapack` kernels share: everything above the engines.
la_recipes = static_library(
  'la_recipes',
  '../batch.c',
  '../recipes.c',
  'residence.c',
  'run.c',
  'schedule.c',
  'unused.c',
  c_args: la_args,
  dependencies: sdk,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

la_simd_args = kit_args + la_args + ['-ffp-contract=fast', '-fno-math-errno']
if specializes
  # The sources say which loops to unroll, so -O3 would only make more code, and take longer.
  la_simd_args += ['-O2', '-ftree-vectorize']
endif

la_simd_engines = []
foreach isa, isa_args : isas
  foreach bits : ['32', '64']
    la_simd_engines += static_library(
      'la_@0@_f@1@'.format(isa, bits),
      'simd/densities.c',
      'simd/lanes.c',
      'simd/rows.c',
      'simd/strips.c',
      'simd/tiny.c',
      'simd/vectors.c',
      c_args: isa_args + la_simd_args + ['-DLA_ISA=' + isa, '-DTN_BITS=' + bits],
      dependencies: sdk,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    )
  endforeach
endforeach

la_lapack_engines = []
la_lapack_args = ['-ffp-contract=fast', '-fno-math-errno'] + (specializes ? ['-O2'] : [])
foreach isa, isa_args : isas
  foreach dtype : ['f32', 'f64', 'c64', 'c128']
    la_lapack_engines += static_library(
      'la_lapack_@0@_@1@'.format(isa, dtype),
      'lapack/engine.c',
      c_args: isa_args + la_lapack_args + [
        '-DLA_ENGINE=la_lapack_@0@_@1@'.format(isa, dtype),
        '-DLA_DTYPE=TN_' + dtype.to_upper(),
        '-DLA_REAL=' + (dtype in ['f32', 'c64'] ? 'float' : 'double'),
        '-DLA_COMPLEX=' + (dtype.startswith('c') ? '1' : '0'),
      ],
      dependencies: sdk,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    )
  endforeach
endforeach

modules += {
  'name': 'cholesky_lapack',
  'lazy': true,
  'sources': files('lapack/module.c'),
  'c_args': isa_defines,
  'link_with': [la_recipes] + la_lapack_engines + gemm,
}
