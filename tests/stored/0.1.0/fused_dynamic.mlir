func.func @main(%x0: tensor<?x3x3xf64> {tenon.name = "x0"}) -> (tensor<?x3xf64>, tensor<3x3xf64>) {
  %0 = "base.transpose"(%x0) {axes = [0, 2, 1]} : (tensor<?x3x3xf64>) -> tensor<?x3x3xf64>
  %1 = "base.matmul"(%x0, %0) {transpose_a = false, transpose_b = false} : (tensor<?x3x3xf64>, tensor<?x3x3xf64>) -> tensor<?x3x3xf64>
  %2 = "la.cholesky"(%1) {upper = false} : (tensor<?x3x3xf64>) -> tensor<?x3x3xf64>
  %3 = "base.logsumexp"(%2) {axis = [2], keepdim = false} : (tensor<?x3x3xf64>) -> tensor<?x3xf64>
  %4 = "base.mean"(%x0) {axis = [0], keepdim = false} : (tensor<?x3x3xf64>) -> tensor<3x3xf64>
  return %3, %4 : tensor<?x3xf64>, tensor<3x3xf64>
}
