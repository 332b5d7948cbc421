func.func @main(%x0: tensor<40000xf64> {tenon.name = "x0"}, %x1: tensor<40000xf64> {tenon.name = "x1"}) -> tensor<f64> {
  %0 = "base.fused"(%x0, %x1) {body = "func.func @main(%x0: tensor<?xf64> {tenon.name = \"x0\"}, %x1: tensor<?xf64> {tenon.name = \"x1\"}) -> tensor<1xf64> {\n  %0 = \"base.neg\"(%x0) : (tensor<?xf64>) -> tensor<?xf64>\n  %1 = \"base.mul\"(%0, %x0) : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>\n  %2 = \"base.exp\"(%1) : (tensor<?xf64>) -> tensor<?xf64>\n  %3 = \"base.mul\"(%2, %x1) : (tensor<?xf64>, tensor<?xf64>) -> tensor<?xf64>\n  %4 = \"base.sum\"(%3) {axis = [], keepdim = true} : (tensor<?xf64>) -> tensor<1xf64>\n  return %4 : tensor<1xf64>\n}\n", depth = 1, offsets = [0, 0], partial = [true], source = "fused.mlir", places = [2, 8, 3, 8, 4, 8, 5, 8, 6, 8]} : (tensor<40000xf64>, tensor<40000xf64>) -> tensor<5xf64>
  %1 = "base.sum"(%0) {axis = [], keepdim = false} : (tensor<5xf64>) -> tensor<f64>
  return %1 : tensor<f64>
}
