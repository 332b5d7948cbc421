# The example plugins, as build/examples/libNAME.so. The tests also build each one against an
# installed Tenon, as its users would.
example_plugins = {
  'square': 'minimal',
  'geometry': 'item_body',
  'rms_norm': 'rms_norm',
  'nms': 'nms',
  'cumsum': 'cumsum',
  'stable_logsumexp': 'rewrite',
}
if host_machine.cpu_family() == 'x86_64'
  example_plugins += {'rms_norm_avx2': 'faster_kernel'}
endif

foreach name, folder : example_plugins
  shared_module(
    name,
    folder / name + '.c',
    include_directories: folder,
    dependencies: [sdk, libm],
    gnu_symbol_visibility: 'hidden',
  )
endforeach

subdir('demo')
