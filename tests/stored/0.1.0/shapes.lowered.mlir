func.func @main(%x0: tensor<?x4xf64> {tenon.name = "x0"}) -> tensor<2x?x4xf64> {
  %0 = "kernel.call"(%x0) {tenon.op = "base.neg", tenon.kernel = "base"} : (tensor<?x4xf64>) -> tensor<?x4xf64>
  %1 = "kernel.call"(%x0, %0) {tenon.op = "base.concat", tenon.kernel = "base", axis = 1} : (tensor<?x4xf64>, tensor<?x4xf64>) -> tensor<?x8xf64>
  %2 = "base.reshape"(%1) {shape = [-1, 4, 2]} : (tensor<?x8xf64>) -> tensor<?x4x2xf64>
  %3 = "kernel.call"(%2) {tenon.op = "base.tril", tenon.kernel = "base", k = 1} : (tensor<?x4x2xf64>) -> tensor<?x4x2xf64>
  %4 = "base.slice"(%3) {axes = [1, 2], starts = [9223372036854775807, 0], ends = [-9223372036854775807, 1], steps = [-1, 1], drop_axes = [2]} : (tensor<?x4x2xf64>) -> tensor<?x4xf64>
  %5 = "base.constant"() {value = dense<0.0> : tensor<f64>} : () -> tensor<f64>
  %6 = "kernel.call"(%x0, %5) {tenon.op = "base.less", tenon.kernel = "base"} : (tensor<?x4xf64>, tensor<f64>) -> tensor<?x4xi1>
  %7 = "base.constant"() {value = dense<1.0> : tensor<f64>} : () -> tensor<f64>
  %8 = "kernel.call"(%6, %x0, %7) {tenon.op = "base.where", tenon.kernel = "base"} : (tensor<?x4xi1>, tensor<?x4xf64>, tensor<f64>) -> tensor<?x4xf64>
  %9 = "kernel.call"(%4, %8) {tenon.op = "base.stack", tenon.kernel = "base", axis = 0} : (tensor<?x4xf64>, tensor<?x4xf64>) -> tensor<2x?x4xf64>
  return %9 : tensor<2x?x4xf64>
}
