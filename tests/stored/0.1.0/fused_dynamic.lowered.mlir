func.func @main(%x0: tensor<?x3x3xf64> {tenon.name = "x0"}) -> (tensor<?x3xf64>, tensor<3x3xf64>) {
  %0 = "kernel.call"(%x0) {tenon.op = "base.fused", tenon.kernel = "base", body = "func.func @main(%x0: tensor<?x3x3xf64> {tenon.name = \"x0\"}) -> tensor<?x3xf64> {\n  %0 = \"base.matmul\"(%x0, %x0) {transpose_a = false, transpose_b = true} : (tensor<?x3x3xf64>, tensor<?x3x3xf64>) -> tensor<?x3x3xf64>\n  %1 = \"la.cholesky\"(%0) {upper = false} : (tensor<?x3x3xf64>) -> tensor<?x3x3xf64>\n  %2 = \"base.logsumexp\"(%1) {axis = [2], keepdim = false} : (tensor<?x3x3xf64>) -> tensor<?x3xf64>\n  return %2 : tensor<?x3xf64>\n}\n", depth = 1, offsets = [0], partial = [false], source = "", places = []} : (tensor<?x3x3xf64>) -> tensor<?x3xf64>
  %1 = "kernel.call"(%x0) {tenon.op = "base.mean", tenon.kernel = "base", axis = [0], keepdim = false} : (tensor<?x3x3xf64>) -> tensor<3x3xf64>
  return %0, %1 : tensor<?x3xf64>, tensor<3x3xf64>
}
