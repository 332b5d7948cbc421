func.func @main(%x0: tensor<3x12x12xf64> {tenon.name = "x0"}) -> tensor<3x12x12xf64> {
  %0 = "base.mul"(%x0, %x0) : (tensor<3x12x12xf64>, tensor<3x12x12xf64>) -> tensor<3x12x12xf64>
  %1 = "base.constant"() {value = dense<1.0> : tensor<f64>} : () -> tensor<f64>
  %2 = "base.add"(%0, %1) : (tensor<3x12x12xf64>, tensor<f64>) -> tensor<3x12x12xf64>
  %3 = "base.sqrt"(%2) : (tensor<3x12x12xf64>) -> tensor<3x12x12xf64>
  %4 = "base.constant"() {value = dense<2.0> : tensor<f64>} : () -> tensor<f64>
  %5 = "base.add"(%4, %x0) : (tensor<f64>, tensor<3x12x12xf64>) -> tensor<3x12x12xf64>
  %6 = "base.log"(%5) : (tensor<3x12x12xf64>) -> tensor<3x12x12xf64>
  %7 = "base.constant"() {value = dense<3.0> : tensor<f64>} : () -> tensor<f64>
  %8 = "base.div"(%6, %7) : (tensor<3x12x12xf64>, tensor<f64>) -> tensor<3x12x12xf64>
  %9 = "base.sub"(%3, %8) : (tensor<3x12x12xf64>, tensor<3x12x12xf64>) -> tensor<3x12x12xf64>
  %10 = "base.tril"(%9) {k = 0} : (tensor<3x12x12xf64>) -> tensor<3x12x12xf64>
  return %10 : tensor<3x12x12xf64>
}
