func.func @main(%x0: tensor<300x300xf64> {tenon.name = "x0"}, %x1: tensor<300x300xf64> {tenon.name = "x1"}) -> tensor<300x300xf64> {
  %0 = "base.matmul"(%x0, %x1) {transpose_a = true, transpose_b = false} : (tensor<300x300xf64>, tensor<300x300xf64>) -> tensor<300x300xf64>
  return %0 : tensor<300x300xf64>
}
