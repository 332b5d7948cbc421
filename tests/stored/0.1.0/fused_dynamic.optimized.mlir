func.func @main(%x0: tensor<?x3x3xf64> {tenon.name = "x0"}) -> (tensor<?x3xf64>, tensor<3x3xf64>) {
  %0 = "base.fused"(%x0) {body = "func.func @main(%x0: tensor<?x3x3xf64> {tenon.name = \"x0\"}) -> tensor<?x3xf64> {\n  %0 = \"base.matmul\"(%x0, %x0) {transpose_a = false, transpose_b = true} : (tensor<?x3x3xf64>, tensor<?x3x3xf64>) -> tensor<?x3x3xf64>\n  %1 = \"la.cholesky\"(%0) {upper = false} : (tensor<?x3x3xf64>) -> tensor<?x3x3xf64>\n  %2 = \"base.logsumexp\"(%1) {axis = [2], keepdim = false} : (tensor<?x3x3xf64>) -> tensor<?x3xf64>\n  return %2 : tensor<?x3xf64>\n}\n", depth = 1, offsets = [0], partial = [false], source = "fused_dynamic.mlir", places = [3, 8, 4, 8, 5, 8]} : (tensor<?x3x3xf64>) -> tensor<?x3xf64>
  %1 = "base.mean"(%x0) {axis = [0], keepdim = false} : (tensor<?x3x3xf64>) -> tensor<3x3xf64>
  return %0, %1 : tensor<?x3xf64>, tensor<3x3xf64>
}
