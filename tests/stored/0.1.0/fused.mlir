func.func @main(%x0: tensor<40000xf64> {tenon.name = "x0"}, %x1: tensor<40000xf64> {tenon.name = "x1"}) -> tensor<f64> {
  %0 = "base.neg"(%x0) : (tensor<40000xf64>) -> tensor<40000xf64>
  %1 = "base.mul"(%0, %x0) : (tensor<40000xf64>, tensor<40000xf64>) -> tensor<40000xf64>
  %2 = "base.exp"(%1) : (tensor<40000xf64>) -> tensor<40000xf64>
  %3 = "base.mul"(%2, %x1) : (tensor<40000xf64>, tensor<40000xf64>) -> tensor<40000xf64>
  %4 = "base.sum"(%3) {axis = [], keepdim = false} : (tensor<40000xf64>) -> tensor<f64>
  return %4 : tensor<f64>
}
