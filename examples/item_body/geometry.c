/* Three ops on small vectors and matrices, each written as an item body. */
#include <tenon/plugin.h>
#include <tenon/sample.h>

#define TN_ITEM normalize
#include <tenon/item.inc>

#define TN_ITEM sandwich
#include <tenon/item.inc>

#define TN_ITEM mahalanobis
#include <tenon/item.inc>

#define REAL " where T in (f32, f64)"

/* For `tenon check`, whose random matrices would all fail. */
static tn_status make_definite(tn_sample *sample)
{
    const tn_view *cov = tn_tensor_view(sample->args[0].tensor);
    int64_t n = cov->shape[cov->rank - 1];
    for (int64_t i = 0; i < tn_view_count(cov); i++) {
        double value = i / n % n == i % n ? 2 : 1;
        if (cov->dtype == TN_F32)
            ((float *)cov->data)[i] = (float)value;
        else
            ((double *)cov->data)[i] = value;
    }
    return TN_OK;
}

static tn_status load(tn_registrar *registrar)
{
    TN_ADD_OP(registrar,
              .schema = "geo.normalize(T[..., n] x, float length = 1.0) -> T[..., n]" REAL,
              .doc = "Scales each vector to that length.", .flags = TN_OP_CHECKS);
    TN_ADD_ITEM(registrar, "geo.normalize", normalize);

    TN_ADD_OP(registrar,
              .schema = "geo.sandwich(T[..., m, n] f, T[..., n, n] p) -> T[..., m, m]" REAL,
              .doc = "f p f^T: a covariance after a linear map.");
    TN_ADD_ITEM(registrar, "geo.sandwich", sandwich);

    TN_ADD_OP(registrar, .schema = "geo.mahalanobis(T[..., n, n] cov, T[..., n] x) -> T[...]" REAL,
              .doc = "The length of x, in standard deviations of cov.", .flags = TN_OP_CHECKS,
              .sample = make_definite);
    return TN_ADD_ITEM(registrar, "geo.mahalanobis", mahalanobis);
}

TN_PLUGIN(.name = "geometry", .load = load)
