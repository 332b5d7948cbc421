func.func @main(%x0: tensor<256x1x3xf64> {tenon.name = "x0"}, %x1: tensor<2x3xf64> {tenon.name = "x1"}, %x2: tensor<2x3x3xf64> {tenon.name = "x2"}) -> tensor<256x2xf64> {
  %0 = "la.mvn_logpdf"(%x0, %x1, %x2) : (tensor<256x1x3xf64>, tensor<2x3xf64>, tensor<2x3x3xf64>) -> tensor<256x2xf64>
  return %0 : tensor<256x2xf64>
}
