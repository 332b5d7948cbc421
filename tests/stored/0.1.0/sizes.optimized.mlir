func.func @main(%x0: tensor<i64> {tenon.name = "x0"}) -> (tensor<?x5xf32>, tensor<?x2xf32>) {
  %0 = "base.eye"(%x0) {num_columns = 5, dtype = f32} : (tensor<i64>) -> tensor<?x5xf32>
  %1 = "base.constant"() {value = dense<2> : tensor<i64>} : () -> tensor<i64>
  %2 = "base.stack"(%x0, %1) {axis = 0} : (tensor<i64>, tensor<i64>) -> tensor<2xi64>
  %3 = "base.full"(%2) {value = 1.5, dtype = f32} : (tensor<2xi64>) -> tensor<?x2xf32>
  return %0, %3 : tensor<?x5xf32>, tensor<?x2xf32>
}
