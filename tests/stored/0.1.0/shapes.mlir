func.func @main(%x0: tensor<?x4xf64> {tenon.name = "x0"}) -> tensor<2x?x4xf64> {
  %0 = "base.neg"(%x0) : (tensor<?x4xf64>) -> tensor<?x4xf64>
  %1 = "base.concat"(%x0, %0) {axis = 1} : (tensor<?x4xf64>, tensor<?x4xf64>) -> tensor<?x8xf64>
  %2 = "base.reshape"(%1) {shape = [-1, 4, 2]} : (tensor<?x8xf64>) -> tensor<?x4x2xf64>
  %3 = "base.tril"(%2) {k = 1} : (tensor<?x4x2xf64>) -> tensor<?x4x2xf64>
  %4 = "base.slice"(%3) {axes = [1, 2], starts = [9223372036854775807, 0], ends = [-9223372036854775807, 1], steps = [-1, 1], drop_axes = [2]} : (tensor<?x4x2xf64>) -> tensor<?x4xf64>
  %5 = "base.constant"() {value = dense<0.0> : tensor<f64>} : () -> tensor<f64>
  %6 = "base.less"(%x0, %5) : (tensor<?x4xf64>, tensor<f64>) -> tensor<?x4xi1>
  %7 = "base.constant"() {value = dense<1.0> : tensor<f64>} : () -> tensor<f64>
  %8 = "base.where"(%6, %x0, %7) : (tensor<?x4xi1>, tensor<?x4xf64>, tensor<f64>) -> tensor<?x4xf64>
  %9 = "base.stack"(%4, %8) {axis = 0} : (tensor<?x4xf64>, tensor<?x4xf64>) -> tensor<2x?x4xf64>
  return %9 : tensor<2x?x4xf64>
}
