# Times Tenon and its peers from C, for bench/cholesky.py.
executable(
  'worker',
  files('linalg/ours.c', 'linalg/peers.c', 'linalg/worker.c'),
  dependencies: [tenon, libdl],
)

# The peer of bench/item_bodies.py. -O3 makes such short loops slower.
shared_module(
  'plain_loops',
  'plain_loops.c',
  c_args: specializes ? '-O2' : [],
  dependencies: [sdk, libm],
  gnu_symbol_visibility: 'hidden',
)
