# Not a plugin, but a static library that plugins link.
gemm_options = {'dependencies': sdk, 'gnu_symbol_visibility': 'hidden', 'pic': true}
gemm_args = kit_args + ['-ffp-contract=fast', '-fopenmp-simd']
if specializes
  gemm_args += ['-O2', '-falign-loops=32']
endif

gemm = [static_library('gemm', 'gemm.c', c_args: isa_defines, kwargs: gemm_options)]
foreach isa, flags : isas
  gemm += static_library(
    'gemm_' + isa,
    'loops.c',
    c_args: gemm_args + flags + ['-DISA=' + isa],
    kwargs: gemm_options,
  )
endforeach
