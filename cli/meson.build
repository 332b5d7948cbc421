cli_sources = files(
  'call.c',
  'command.c',
  'escape.c',
  'gen.c',
  'gen_c.c',
  'gen_docs.c',
  'gen_pyi.c',
  'gen_python_c.c',
  'inputs.c',
  'installation.c',
  'list.c',
  'main.c',
  'new.c',
  'npy.c',
  'npy_header.c',
  'opt.c',
  'options.c',
  'output.c',
  'print.c',
  'python_text.c',
  'run.c',
  'sdk.c',
  'session.c',
  'signals.c',
  'status.c',
)
subdir('check')

program_rpath = '$ORIGIN' / relative['LIB']
if get_option('wheel')
  packages = '$ORIGIN/../lib/python' + installer.language_version()
  program_rpath = '@0@/site-packages/tenon/lib:@0@/dist-packages/tenon/lib'.format(packages)
endif

tenon_program = executable(
  'tenon',
  cli_sources,
  c_args: [
    '-DTN_SDK_FROM_LIBRARY=@0@'.format(get_option('wheel')),
    '-DTN_INCLUDE_PATH="@0@"'.format(relative['INCLUDE']),
    '-DTN_TEMPLATES_PATH="@0@"'.format(relative['TEMPLATES']),
  ],
  dependencies: [tenon, libm],
  install: true,
  install_rpath: program_rpath,
)
