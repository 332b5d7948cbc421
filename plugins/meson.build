# Each plugin's folder appends its files to `modules`. They are all built here, so that the build
# tree has them in one folder, as an installation does. The runtime loads each lib*.so at start;
# a file with `'lazy': true` has no such prefix, and loads when its plugin asks.
modules = []

# The instruction sets that kernels are built for, by their names in TENON_ISA.
isas = {'generic': []}
isa_defines = []
if get_option('avx') and host_machine.cpu_family() == 'x86_64'
  isa_defines += '-DHAS_AVX_KERNELS'
  isas += {
    'avx2': ['-mavx2', '-mfma', '-mf16c'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mavx512vl', '-mavx512bw', '-mfma', '-mf16c'],
  }
endif

# Whether kernels are inlined and unrolled for each size, which is slow to compile.
specializes = get_option('optimization') in ['2', '3'] and get_option('b_sanitize') == 'none'
kit_args = specializes ? [] : ['-DTN_NO_UNROLLING']

# A module that needs CUDA goes in `cuda_modules`: its `sources` in C, its `kernels` in CUDA C++, and
# the `libraries` of the toolkit that it calls. The tests build these a second time, for the CPU.
cuda_modules = []
nvcc = find_program('nvcc', required: get_option('cuda'))
has_cuda = nvcc.found() and dependency('cuda', version: '>=12', required: get_option('cuda')).found()

subdir('gemm')
foreach plugin : ['base', 'cholesky', 'cuda', 'flow', 'pyop']
  subdir(plugin)
endforeach

if has_cuda
  # Machine code for Ampere and Hopper, and PTX for what comes after. Meson's own CUDA language would
  # not rebuild a kernel when a header changes.
  compile_cuda = generator(
    nvcc,
    output: '@BASENAME@.cu.o',
    depfile: '@BASENAME@.cu.d',
    arguments: [
      '-std=c++17',
      '--extended-lambda',
      '-lineinfo',
      '-O2',
      '-gencode=arch=compute_80,code=sm_80',
      '-gencode=arch=compute_90,code=[sm_90,compute_90]',
      '-Xcompiler=-fPIC,-fvisibility=hidden,-fno-exceptions,-fno-threadsafe-statics,-Wall,-Wextra',
      get_option('werror') ? ['-Werror=all-warnings', '-Xcompiler=-Werror'] : [],
      '-I' + meson.project_source_root() / 'sdk/include',
      ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  foreach module : cuda_modules
    modules += module + {
      'lazy': true,
      'sources': [module['sources'], compile_cuda.process(module['kernels'])],
      'dependencies': [
        dependency('cuda', modules: ['cudart'] + module['libraries'], include_type: 'system'),
        threads,
      ],
    }
  endforeach
endif

plugins = []
foreach module : modules
  plugins += shared_module(
    module['name'],
    module['sources'],
    name_prefix: module.get('lazy', false) ? '' : 'lib',
    c_args: module.get('c_args', []),
    include_directories: module.get('include_directories', []),
    link_with: module.get('link_with', []),
    dependencies: [sdk, libm] + module.get('dependencies', []),
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: folders['lib'] / plugin_folder,
  )
endforeach
