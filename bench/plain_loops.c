/* The ops of examples/item_body as plain loops over the batch, for bench/item_bodies.py. */
#include <tenon/plugin.h>
#include <tgmath.h>

enum { MOST = 16 }; /* The largest size that the benchmark asks for. */

#define T float
#define KERNEL(name) name##_f32
#include "plain_loops.inc"

#define T double
#define KERNEL(name) name##_f64
#include "plain_loops.inc"

#define ADD(name, signature)                                                                       \
    TN_ADD_OP(registrar, .schema = "plain." #name signature " where T in (f32, f64)");             \
    TN_ADD_KERNEL(registrar, .op = "plain." #name, .dtype = TN_F32, .run = name##_f32);            \
    TN_ADD_KERNEL(registrar, .op = "plain." #name, .dtype = TN_F64, .run = name##_f64)

static tn_status load(tn_registrar *registrar)
{
    ADD(normalize, "(T[..., n] x, float length = 1.0) -> T[..., n]");
    ADD(sandwich, "(T[..., m, n] f, T[..., n, n] p) -> T[..., m, m]");
    ADD(mahalanobis, "(T[..., n, n] cov, T[..., n] x) -> T[...]");
    return TN_OK;
}

TN_PLUGIN(.name = "plain_loops", .load = load)
