package_files = [
  '__init__.py',
  '_adapting.py',
  '_annotations.py',
  '_array.py',
  '_bridge.py',
  '_core.pyi',
  '_bytecode.py',
  '_dispatch.py',
  '_embedding.py',
  '_errors.py',
  '_follow.py',
  '_gradient.py',
  '_handles.py',
  '_hooks.py',
  '_indexing.py',
  '_jit.py',
  '_options.py',
  '_pickling.py',
  '_places.py',
  '_program.py',
  '_python_operator.py',
  '_reads.py',
  '_region.py',
  '_runtime.py',
  '_schema.py',
  '_shadow.py',
  '_structure.py',
  '_summing.py',
  '_summing_jax.py',
  '_summing_torch.py',
  '_tracing.py',
  '_torch_autograd.py',
  '_torch_names.py',
  '_torch_plain.py',
  '_torch_sizes.py',
  '_torch_tensors.py',
  '_transforms.py',
  '_tree.py',
  '_weak.py',
  '_xla.pyi',
  '_xla_call.py',
  'jax.py',
  'py.typed',
  'torch.py',
  'typing.py',
]
python.install_sources(package_files, subdir: 'tenon')
foreach file : package_files
  import('fs').copyfile(file)
endforeach
subdir('numpy')

path_to_library = run_command(
  path_between,
  get_option('prefix') / python.get_install_dir() / 'tenon',
  get_option('prefix') / folders['lib'],
  check: true,
).stdout().strip()

python.extension_module(
  '_core',
  extension_sources,
  include_directories: [extension_include, python_operator_include],
  dependencies: [tenon, python_headers, numpy_headers],
  c_args: '-fno-plt',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_rpath: '$ORIGIN' / path_to_library,
  subdir: 'tenon',
)

if has_xla
  python.extension_module(
    '_xla',
    xla_module,
    dependencies: [xla_handler, python_headers],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_rpath: '$ORIGIN' / path_to_library,
    subdir: 'tenon',
  )
endif

custom_target(
  output: '_functions.pyi',
  command: [tenon_program, 'gen', 'pyi', '-o', '@OUTPUT@'],
  env: generator_environment,
  depends: plugins,
  install: true,
  install_dir: python.get_install_dir() / 'tenon',
)
