func.func @main(%x0: tensor<3xf32> {tenon.name = "x0"}) -> (tensor<2x3xf32>, tensor<3xcomplex<f32>>, tensor<3xf32>) {
  %0 = "base.constant"() {value = dense<[[117.0, 118.0, 119.0], [6.0, 7.0, 8.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %1 = "base.mul"(%0, %x0) : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %2 = "base.constant"() {value = dense<[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %3 = "base.add"(%1, %2) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %4 = "base.cast"(%x0) {dtype = complex<f32>} : (tensor<3xf32>) -> tensor<3xcomplex<f32>>
  %5 = "base.constant"() {value = dense<(1.0, -2.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
  %6 = "base.mul"(%4, %5) : (tensor<3xcomplex<f32>>, tensor<complex<f32>>) -> tensor<3xcomplex<f32>>
  %7 = "base.constant"() {value = dense<[true, false, true]> : tensor<3xi1>} : () -> tensor<3xi1>
  %8 = "base.constant"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
  %9 = "base.where"(%7, %x0, %8) : (tensor<3xi1>, tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  return %3, %6, %9 : tensor<2x3xf32>, tensor<3xcomplex<f32>>, tensor<3xf32>
}
