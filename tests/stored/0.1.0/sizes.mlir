func.func @main(%x0: tensor<i64> {tenon.name = "x0"}) -> (tensor<?x5xf32>, tensor<?x2xf32>) {
  %0 = "base.full"() {shape = [], value = 5, dtype = i64} : () -> tensor<i64>
  %1 = "base.eye"(%x0, %0) {dtype = f32} : (tensor<i64>, tensor<i64>) -> tensor<?x5xf32>
  %2 = "base.full"() {shape = [], value = 2, dtype = i64} : () -> tensor<i64>
  %3 = "base.stack"(%x0, %2) {axis = 0} : (tensor<i64>, tensor<i64>) -> tensor<2xi64>
  %4 = "base.full"() {shape = [], value = 1.5, dtype = f64} : () -> tensor<f64>
  %5 = "base.full"(%3, %4) {dtype = f32} : (tensor<2xi64>, tensor<f64>) -> tensor<?x2xf32>
  return %1, %5 : tensor<?x5xf32>, tensor<?x2xf32>
}
