func.func @main(%x0: tensor<i64> {tenon.name = "x0"}) -> (tensor<?x5xf32>, tensor<?x2xf32>) {
  %0 = "kernel.call"(%x0) {tenon.op = "base.eye", tenon.kernel = "base", num_columns = 5, dtype = f32} : (tensor<i64>) -> tensor<?x5xf32>
  %1 = "base.constant"() {value = dense<2> : tensor<i64>} : () -> tensor<i64>
  %2 = "kernel.call"(%x0, %1) {tenon.op = "base.stack", tenon.kernel = "base", axis = 0} : (tensor<i64>, tensor<i64>) -> tensor<2xi64>
  %3 = "kernel.call"(%2) {tenon.op = "base.full", tenon.kernel = "base", value = 1.5, dtype = f32} : (tensor<2xi64>) -> tensor<?x2xf32>
  return %0, %3 : tensor<?x5xf32>, tensor<?x2xf32>
}
