func.func @main(%x0: tensor<300x300xf64> {tenon.name = "x0"}, %x1: tensor<300x300xf64> {tenon.name = "x1"}) -> tensor<300x300xf64> {
  %0 = "base.transpose"(%x0) {axes = [1, 0]} : (tensor<300x300xf64>) -> tensor<300x300xf64>
  %1 = "base.matmul"(%0, %x1) {transpose_a = false, transpose_b = false} : (tensor<300x300xf64>, tensor<300x300xf64>) -> tensor<300x300xf64>
  return %1 : tensor<300x300xf64>
}
