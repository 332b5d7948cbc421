check = dependency('check', required: get_option('tests'))
if check.found()
  subdir('c')
  subdir('fuzz')
  needs_emulator = has_cuda and get_option('tests').enabled()
  openblas = dependency('openblas', include_type: 'system', required: needs_emulator)
  if has_cuda and openblas.found()
    subdir('cuda')
  endif
endif
