func.func @main(%x0: tensor<5x3x3xf64> {tenon.name = "x0"}, %x1: tensor<5x3x7xf64> {tenon.name = "x1"}) -> tensor<5x3x7xf64> {
  %0 = "la.triangular_solve"(%x0, %x1) {upper = true, transpose_a = true, unit_diagonal = false, left_side = true} : (tensor<5x3x3xf64>, tensor<5x3x7xf64>) -> tensor<5x3x7xf64>
  return %0 : tensor<5x3x7xf64>
}
