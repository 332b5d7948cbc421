func.func @main(%x0: tensor<300x300xf64> {tenon.name = "x0"}, %x1: tensor<300x300xf64> {tenon.name = "x1"}) -> tensor<300x300xf64> {
  %0 = "kernel.custom_call"(%x0, %x1) {tenon.op = "base.matmul", tenon.kernel = "blas", tenon.symbol = "blas_matmul", tenon.prototype = "tn_status blas_matmul(tn_call *)", transpose_a = true, transpose_b = false} : (tensor<300x300xf64>, tensor<300x300xf64>) -> tensor<300x300xf64>
  return %0 : tensor<300x300xf64>
}
