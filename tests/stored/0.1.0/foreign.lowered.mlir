func.func @main(%x0: tensor<2x3xf64> {tenon.name = "x0"}, %x1: tensor<2x3xf64> {tenon.name = "x1"}) -> (tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>) {
  %0 = "kernel.custom_call"(%x0, %x1) {tenon.op = "stored.hypot", tenon.kernel = "hypot", tenon.symbol = "hypot", tenon.prototype = "double hypot(double, double)"} : (tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<2x3xf64>
  %1 = "kernel.custom_call"(%x0) {tenon.op = "stored.scale", tenon.kernel = "ldexp", tenon.symbol = "ldexp", tenon.prototype = "double ldexp(double, int)", power = 3} : (tensor<2x3xf64>) -> tensor<2x3xf64>
  %2 = "py_func.call"(%x0) {tenon.op = "stored.cube", tenon.kernel = "python", shift = 0.5} : (tensor<2x3xf64>) -> tensor<2x3xf64>
  %3:2 = "py_func.call"(%x1) {tenon.op = "stored.ends", tenon.kernel = "python", axis = -1} : (tensor<2x3xf64>) -> (tensor<2x3xf64>, tensor<2x3xf64>)
  return %0, %1, %2, %3#0, %3#1 : tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>
}
