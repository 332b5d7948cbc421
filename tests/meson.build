check = dependency('check', required: get_option('tests'))
if check.found()
  subdir('c')
  subdir('fuzz')
  openblas = dependency('openblas', include_type: 'system', required: false)
  if has_cuda and openblas.found()
    subdir('cuda')
  endif
endif
