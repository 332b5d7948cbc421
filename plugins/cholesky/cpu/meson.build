# Packing the fields of small structs into vectors makes loads wait for the stores before them.
la_args = ['-fno-tree-slp-vectorize']

# What the `simd` and the `lapack` kernels share: everything above the engines.
la_recipes = static_library(
  'la_recipes',
  '../batch.c',
  '../recipes.c',
  'run.c',
  'schedule.c',
  'unused.c',
  c_args: la_args,
  dependencies: sdk,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

la_simd_args = la_args + ['-ffp-contract=fast', '-fno-math-errno']
if specializes
  # The sources say which loops to unroll, so -O3 would only make more code, and take longer.
  la_simd_args += ['-DLA_SPECIALIZE', '-O2', '-ftree-vectorize']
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
      c_args: isa_args + la_simd_args + ['-DLA_ISA=' + isa, '-DLA_BITS=' + bits],
      dependencies: sdk,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    )
  endforeach
endforeach

la_lapack_engines = []
foreach dtype, letter : {'f32': 's', 'f64': 'd', 'c64': 'c', 'c128': 'z'}
  la_lapack_engines += static_library(
    'la_lapack_' + dtype,
    'lapack/engine.c',
    c_args: [
      '-DLA_DTYPE=' + dtype,
      '-DLA_LETTER=' + letter,
      '-DLA_REAL=' + (letter in ['s', 'c'] ? 'float' : 'double'),
      '-DLA_COMPLEX=' + (letter in ['c', 'z'] ? '1' : '0'),
    ],
    dependencies: [sdk, openblas],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach

modules += {
  'name': 'cholesky_lapack',
  'lazy': true,
  'sources': files('lapack/module.c'),
  'link_with': [la_recipes] + la_lapack_engines,
  'dependencies': [openblas],
}
