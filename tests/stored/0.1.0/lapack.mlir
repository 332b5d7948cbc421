func.func @main(%x0: tensor<2x4x4xcomplex<f64>> {tenon.name = "x0"}) -> tensor<2x4x4xcomplex<f64>> {
  %0 = "la.cholesky"(%x0) {upper = false} : (tensor<2x4x4xcomplex<f64>>) -> tensor<2x4x4xcomplex<f64>>
  return %0 : tensor<2x4x4xcomplex<f64>>
}
