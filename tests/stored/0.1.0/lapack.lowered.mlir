func.func @main(%x0: tensor<2x4x4xcomplex<f64>> {tenon.name = "x0"}) -> tensor<2x4x4xcomplex<f64>> {
  %0 = "kernel.custom_call"(%x0) {tenon.op = "la.cholesky", tenon.kernel = "lapack", tenon.symbol = "la_potrf_c128", tenon.prototype = "int32_t la_potrf_c128(const void *, void *, int, _Bool)", upper = false} : (tensor<2x4x4xcomplex<f64>>) -> tensor<2x4x4xcomplex<f64>>
  return %0 : tensor<2x4x4xcomplex<f64>>
}
