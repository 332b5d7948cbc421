func.func @main(%x0: tensor<9x5x5xf32> {tenon.name = "x0"}, %x1: tensor<9x5x2xf32> {tenon.name = "x1"}) -> (tensor<9x5x2xf32>, tensor<9x5x5xf32>, tensor<9xf32>, tensor<9xi32>) {
  %0:2 = "kernel.call"(%x0) {tenon.op = "la.cholesky_ex", tenon.kernel = "simd", upper = true} : (tensor<9x5x5xf32>) -> (tensor<9x5x5xf32>, tensor<9xi32>)
  %1 = "kernel.call"(%x0, %x1) {tenon.op = "la.spd_solve", tenon.kernel = "simd"} : (tensor<9x5x5xf32>, tensor<9x5x2xf32>) -> tensor<9x5x2xf32>
  %2 = "kernel.call"(%0#0) {tenon.op = "la.cholesky_inverse", tenon.kernel = "simd", upper = true} : (tensor<9x5x5xf32>) -> tensor<9x5x5xf32>
  %3 = "kernel.call"(%x0) {tenon.op = "la.spd_logdet", tenon.kernel = "simd"} : (tensor<9x5x5xf32>) -> tensor<9xf32>
  return %1, %2, %3, %0#1 : tensor<9x5x2xf32>, tensor<9x5x5xf32>, tensor<9xf32>, tensor<9xi32>
}
