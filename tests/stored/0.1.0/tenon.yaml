# Every key that a config file of version 1 has.
version: 1
plugins:
  - cholesky
  - name: pyop
    options:
      modules: [stored_ops]
externs:
  - op: "stored.hypot(T[...] x, T[...] y) -> T[...] where T in (f32, f64)"
    doc: The length of each vector (x, y).
    dtype: f64
    effects: false
    library: &libm libm.so.6
    header: math.h
    prototype: "double hypot(double x, double y);"
    call: "hypot(x, y)"
  - op: stored.hypot
    dtype: f32
    name: single
    priority: 1
    library: *libm
    prototype: "float hypotf(float, float)"
    call: "hypotf(x, y)"
  - op: "stored.scale_grad(f64[...] grad_out, int power = 1) -> (f64[...] grad_x)"
    library: *libm
    prototype: "double ldexp(double, int)"
    call: "ldexp(grad_out, power)"
  - op: "stored.scale(f64[...] x, int power = 1) -> f64[...]"
    grad: stored.scale_grad
    library: *libm
    prototype: "double ldexp(double, int)"
    call: "ldexp(x, power)"
  # A kernel for a bundled op, whose schema the file does not state.
  - op: base.add
    dtype: f64
    name: stored
    priority: -1
    library: *libm
    prototype: "double fma(double, double, double)"
    call: "fma(x, 1.0, y)"
