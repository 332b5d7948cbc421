func.func @main(%x0: tensor<9x5x5xf32> {tenon.name = "x0"}, %x1: tensor<9x5x2xf32> {tenon.name = "x1"}) -> (tensor<9x5x2xf32>, tensor<9x5x5xf32>, tensor<9xf32>, tensor<9xi32>) {
  %0:2 = "la.cholesky_ex"(%x0) {upper = true} : (tensor<9x5x5xf32>) -> (tensor<9x5x5xf32>, tensor<9xi32>)
  %1 = "la.spd_solve"(%x0, %x1) : (tensor<9x5x5xf32>, tensor<9x5x2xf32>) -> tensor<9x5x2xf32>
  %2 = "la.cholesky_inverse"(%0#0) {upper = true} : (tensor<9x5x5xf32>) -> tensor<9x5x5xf32>
  %3 = "la.spd_logdet"(%x0) : (tensor<9x5x5xf32>) -> tensor<9xf32>
  return %1, %2, %3, %0#1 : tensor<9x5x2xf32>, tensor<9x5x5xf32>, tensor<9xf32>, tensor<9xi32>
}
