func.func @main(%x0: tensor<3xf32> {tenon.name = "x0"}) -> (tensor<2x3xf32>, tensor<3xcomplex<f32>>, tensor<3xf32>) {
  %0 = "base.constant"() {value = dense<[[117.0, 118.0, 119.0], [6.0, 7.0, 8.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %1 = "kernel.call"(%0, %x0) {tenon.op = "base.mul", tenon.kernel = "base"} : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %2 = "base.constant"() {value = dense<[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %3 = "kernel.call"(%1, %2) {tenon.op = "base.add", tenon.kernel = "base"} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %4 = "kernel.call"(%x0) {tenon.op = "base.cast", tenon.kernel = "base", dtype = complex<f32>} : (tensor<3xf32>) -> tensor<3xcomplex<f32>>
  %5 = "base.constant"() {value = dense<(1.0, -2.0)> : tensor<complex<f32>>} : () -> tensor<complex<f32>>
  %6 = "kernel.call"(%4, %5) {tenon.op = "base.mul", tenon.kernel = "base"} : (tensor<3xcomplex<f32>>, tensor<complex<f32>>) -> tensor<3xcomplex<f32>>
  %7 = "base.constant"() {value = dense<[true, false, true]> : tensor<3xi1>} : () -> tensor<3xi1>
  %8 = "base.constant"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
  %9 = "kernel.call"(%7, %x0, %8) {tenon.op = "base.where", tenon.kernel = "base"} : (tensor<3xi1>, tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  return %3, %6, %9 : tensor<2x3xf32>, tensor<3xcomplex<f32>>, tensor<3xf32>
}
