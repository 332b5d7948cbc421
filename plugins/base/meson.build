# The loops ask for vectors with `omp simd`, which needs no OpenMP runtime. Nothing reads errno or
# the floating-point flags, and saying so lets branches and square roots vectorise.
base_args = kit_args + ['-fopenmp-simd', '-fno-math-errno', '-fno-trapping-math']
if specializes
  # -O3 would also vectorise the scalar remainders, which doubles the code and gains nothing.
  base_args += ['-O2', '-falign-loops=32']
  base_args += cc.get_supported_arguments('-fpeel-loops')
endif

base_loop_options = {'dependencies': sdk, 'gnu_symbol_visibility': 'hidden'}
base_wide = '-DVECTOR_BYTES=TN_NATIVE_BYTES'
base_loops = []
foreach isa, flags : isas
  base_flags = base_args + flags + ['-DISA=' + isa]

  # Only matmul may fuse products with sums. Elsewhere, a result would depend on its place.
  base_loops += static_library(
    'base_matmul_' + isa,
    'cpu/matmul.c',
    c_args: base_flags + [base_wide, '-ffp-contract=fast'],
    kwargs: base_loop_options,
  )
  base_loops += static_library(
    'base_' + isa,
    files(
      'cpu/division.c',
      'cpu/elementary.c',
      'cpu/functions.c',
      'cpu/lengths.c',
      'cpu/loops.c',
      'cpu/order.c',
      'cpu/random.c',
      'cpu/reduce.c',
    ),
    c_args: base_flags + [base_wide, '-ffp-contract=off'],
    kwargs: base_loop_options,
  )
  # These mostly move data, often in short rows, for which 64-byte vectors are slower than 32.
  # A formula's instructions are dispatched faster, and more evenly, by branches than by a table.
  base_narrow = isa == 'avx512' ? ['-DVECTOR_BYTES=32', '-mprefer-vector-width=256'] : [base_wide]
  base_loops += static_library(
    'base_moves_' + isa,
    files(
      'cpu/arithmetic.c',
      'cpu/casts.c',
      'cpu/exact.c',
      'cpu/formulas.c',
      'cpu/gather.c',
      'cpu/packing.c',
      'cpu/running.c',
    ),
    c_args: base_flags + base_narrow + ['-ffp-contract=off', '-fno-jump-tables'],
    kwargs: base_loop_options,
  )
endforeach

base_version = ['-DBASE_VERSION="@0@"'.format(meson.project_version())]

modules += {
  'name': 'base',
  'sources': files(
    'bands.c',
    'base.c',
    'blas.c',
    'chain/op.c',
    'chain/pass.c',
    'chain/run.c',
    'chain/script.c',
    'chain/steps.c',
    'creation.c',
    'cumulative.c',
    'elementwise.c',
    'items.c',
    'join.c',
    'map.c',
    'matmul.c',
    'matmul_blocks.c',
    'migration.c',
    'passes.c',
    'plugin.c',
    'random.c',
    'reduce_axes.c',
    'reduction.c',
    'search.c',
    'sort.c',
    'take.c',
    'take_along.c',
    'triangles.c',
    'updates.c',
    'views.c',
  ),
  'c_args': base_version + isa_defines,
  'dependencies': [cc.find_library('mvec')],
  'link_with': base_loops + gemm,
}

cuda_modules += {
  'name': 'base_cuda',
  'sources': files('cuda/matmul.c', 'cuda/module.c', 'cuda/reduce_axes.c'),
  'kernels': files('cuda/kernels.cu'),
  'c_args': base_version,
  'libraries': ['cublas'],
}
