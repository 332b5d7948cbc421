func.func @main(%x: tensor<?x4xf64>, %limit: tensor<f64>) {
  %counts, %total = "flow.map"(%x, %limit) ({
  ^bb0(%row: tensor<4xf64>, %most: tensor<f64>):
    %twice = "base.add"(%most, %most)
    %zero = "base.constant"() {value = dense<0.0> : tensor<f64>}
    %sum, %sums, %unused = "flow.scan"(%zero, %row) ({
    ^bb0(%carry: tensor<f64>, %item: tensor<f64>):
      %next = "base.add"(%carry, %item)
      "tenon.yield"(%next, %next, %item)
    }) {carries = 1, scanned = 1, reverse = true}
    %grown, %steps = "flow.while"(%sum, %zero, %twice) ({
    ^bb0(%a: tensor<f64>, %n: tensor<f64>, %bound: tensor<f64>):
      %goes_on = "base.less"(%a, %bound)
      "tenon.yield"(%goes_on)
    }, {
    ^bb0(%a: tensor<f64>, %n: tensor<f64>, %bound: tensor<f64>):
      %one = "base.constant"() {value = dense<1.0> : tensor<f64>}
      %larger = "base.add"(%a, %one)
      %more = "base.add"(%n, %one)
      "tenon.yield"(%larger, %more)
    }) {carries = 2}
    %stepped = "base.less"(%zero, %steps)
    %signed = "flow.cond"(%stepped, %sums) ({
    ^bb0(%all: tensor<4xf64>):
      %negated = "flow.map"(%all) ({
      ^bb0(%each: tensor<f64>):
        %minus = "base.neg"(%each)
        "tenon.yield"(%minus)
      }) {axes = [0]}
      "tenon.yield"(%negated)
    }, {
    ^bb0(%all: tensor<4xf64>):
      "tenon.yield"(%all)
    })
    "tenon.yield"(%steps, %signed)
  }) {axes = [0, -1], reductions = ["", "base.sum"]}
  return %counts, %total
}
