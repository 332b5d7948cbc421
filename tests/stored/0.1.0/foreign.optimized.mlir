func.func @main(%x0: tensor<2x3xf64> {tenon.name = "x0"}, %x1: tensor<2x3xf64> {tenon.name = "x1"}) -> (tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>) {
  %0 = "stored.hypot"(%x0, %x1) : (tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<2x3xf64>
  %1 = "stored.scale"(%x0) {power = 3} : (tensor<2x3xf64>) -> tensor<2x3xf64>
  %2 = "stored.cube"(%x0) {shift = 0.5} : (tensor<2x3xf64>) -> tensor<2x3xf64>
  %3:2 = "stored.ends"(%x1) {axis = -1} : (tensor<2x3xf64>) -> (tensor<2x3xf64>, tensor<2x3xf64>)
  return %0, %1, %2, %3#0, %3#1 : tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>
}
