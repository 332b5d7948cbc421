subdir('cpu')
subdir('cuda')

modules += {
  'name': 'cholesky',
  'sources': files(
    'cpu/simd/kernels.c',
    'cpu/simd/methods.c',
    'cpu/simd/special.c',
    'ops.c',
    'passes.c',
    'plugin.c',
    'samples.c',
  ),
  'c_args': ['-DLA_VERSION="@0@"'.format(meson.project_version())] + isa_defines,
  'link_with': [la_recipes] + la_simd_engines,
}
