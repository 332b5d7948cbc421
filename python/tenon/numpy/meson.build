numpy_files = [
  '__init__.py',
  '_creation.py',
  '_dtypes.py',
  '_einsum.py',
  '_elementwise.py',
  '_joining.py',
  '_operands.py',
  '_picking.py',
  '_pointwise.py',
  '_products.py',
  '_reductions.py',
  '_sampled.py',
  '_shapes.py',
  '_sizes.py',
  '_sorting.py',
  '_statistics.py',
  'linalg.py',
]
python.install_sources(numpy_files, subdir: 'tenon/numpy')
foreach file : numpy_files
  import('fs').copyfile(file)
endforeach
