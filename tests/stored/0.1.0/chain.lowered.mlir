func.func @main(%x0: tensor<3x12x12xf64> {tenon.name = "x0"}) -> tensor<3x12x12xf64> {
  %0 = "base.constant"() {value = dense<1.0> : tensor<f64>} : () -> tensor<f64>
  %1 = "base.constant"() {value = dense<2.0> : tensor<f64>} : () -> tensor<f64>
  %2 = "base.constant"() {value = dense<3.0> : tensor<f64>} : () -> tensor<f64>
  %3 = "kernel.call"(%x0, %0, %1, %2) {tenon.op = "base.chain", tenon.kernel = "base", ops = ["base.mul", "base.add", "base.sqrt", "base.add", "base.log", "base.div", "base.sub"], operands = [0, 0, 4, 1, 5, 2, 0, 7, 8, 3, 6, 9], lower = true} : (tensor<3x12x12xf64>, tensor<f64>, tensor<f64>, tensor<f64>) -> tensor<3x12x12xf64>
  return %3 : tensor<3x12x12xf64>
}
