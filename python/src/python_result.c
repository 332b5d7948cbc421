/* What a Python op's body returns, checked against infermeta and copied into the call's outputs. */
#include "python_result.h"

#include "arrays.h"
#include "dtypes.h"
#include "settings.h"
#include "tensor.h"

typedef struct delivery {
    tn_call *call;
    PyObject *arguments;
    tn_py_origin origin;
    bool updates_operands;
    int64_t reported[TN_MAX_PARAMS]; /* The size of each `k <= n` so far, or TN_UNKNOWN_DIM. */
} delivery;

tn_view tn_py_without_batch(const tn_call *call, const tn_param *param, const tn_view *view)
{
    tn_view own = *view;
    if ((call->op->flags & TN_OP_PATTERN) && !(param->flags & TN_PARAM_BATCHED)) {
        own.shape += own.rank - param->rank;
        own.strides += own.rank - param->rank;
        own.rank = param->rank;
    }
    return own;
}

static tn_view output_of(const tn_call *call, int32_t index)
{
    return tn_py_without_batch(call, tn_op_result(call->op, index), &call->outputs[index]);
}

static tn_status refuse(const tn_call *call, int32_t index, PyObject *given, const tn_view *view)
{
    tn_view expected = output_of(call, index);
    Py_XDECREF(tn_py_hook("refuse_result", "(ssO(zN)(zN))", call->op->name,
                          tn_op_result(call->op, index)->name, given, tn_dtype_name(expected.dtype),
                          tn_py_shape(&expected), view ? tn_dtype_name(view->dtype) : NULL,
                          view ? tn_py_shape(view) : Py_NewRef(Py_None)));
    return TN_INVALID;
}

/* The index of the `k` of a `k <= n` in a result, which comes first in it; or -1. */
static int32_t bounded_dim(const tn_op *op, const tn_param *param)
{
    if (param->rank == 0 || param->dims[0] >= 0)
        return -1;
    int32_t dim = (int32_t)~param->dims[0];
    return op->dims[dim]->bound >= 0 ? dim : -1;
}

static bool agrees(delivery *self, int32_t index, const tn_view *given)
{
    tn_view expected = output_of(self->call, index);
    if (given->dtype != expected.dtype || given->rank != expected.rank)
        return false;

    int32_t dim = bounded_dim(self->call->op, tn_op_result(self->call->op, index));
    for (int32_t axis = dim >= 0; axis < given->rank; axis++) {
        if (given->shape[axis] != expected.shape[axis] && expected.shape[axis] != TN_UNKNOWN_DIM)
            return false;
    }
    if (dim < 0)
        return true;
    if (self->reported[dim] == TN_UNKNOWN_DIM && given->shape[0] <= expected.shape[0])
        self->reported[dim] = given->shape[0];
    return self->reported[dim] == given->shape[0];
}

static bool same_elements(const tn_view *a, const tn_view *b)
{
    for (int32_t axis = 0; axis < a->rank; axis++) {
        if (a->shape[axis] > 1 && a->strides[axis] != b->strides[axis])
            return false;
    }
    return a->data == b->data;
}

static tn_status store(tn_call *call, int32_t index, const tn_view *given)
{
    if (!tn_type_is_static(&call->outputs[index])) {
        tn_status status = tn_set_result(call, index, given->dtype, given->rank, given->shape);
        if (status != TN_OK)
            return status;
    }
    tn_view output = output_of(call, index);
    output.shape = given->shape;
    return same_elements(&output, given) ? TN_OK : tn_copy(call, &output, given);
}

/* Sets `*out_tensor` to result `index`, or leaves it NULL if that is absent. */
static tn_status import_result(delivery *self, int32_t index, PyObject *given,
                               tn_tensor **out_tensor)
{
    const tn_param *param = tn_op_result(self->call->op, index);
    tn_dtype dtype = self->call->outputs[index].dtype;
    if (given == Py_None && param->tied >= 0)
        given = PyTuple_GET_ITEM(self->arguments, param->tied);
    if (dtype == TN_NO_DTYPE)
        return TN_OK;

    *out_tensor = tn_py_import_as(given, dtype, 0, &self->origin);
    if (PyErr_Occurred()) {
        tn_py_prefix_error("%s: result '%s'", self->call->op->name, param->name);
        return TN_INVALID;
    }
    if (!*out_tensor)
        return refuse(self->call, index, given, NULL);
    const tn_view *view = tn_tensor_view(*out_tensor);
    if (!agrees(self, index, view))
        return refuse(self->call, index, given, view);

    /* It may be a view of an operand that storing a result is about to overwrite. */
    tn_view output = output_of(self->call, index);
    if (!self->updates_operands || (param->tied >= 0 && same_elements(&output, view)))
        return TN_OK;
    tn_tensor *shared = *out_tensor;
    *out_tensor = tn_py_copy(shared, view->device, self->origin.stream);
    tn_tensor_release(shared);
    return *out_tensor ? TN_OK : TN_OUT_OF_MEMORY;
}

static tn_status deliver(delivery *self, PyObject *const *items, tn_tensor **tensors)
{
    tn_call *call = self->call;
    int32_t dim_count = call->op->dim_count;
    for (int32_t dim = 0; dim < dim_count; dim++)
        self->reported[dim] = TN_UNKNOWN_DIM;

    tn_status status = TN_OK;
    for (int32_t i = 0; status == TN_OK && i < call->output_count; i++)
        status = import_result(self, i, items[i], &tensors[i]);
    for (int32_t i = 0; status == TN_OK && i < call->output_count; i++)
        status = tensors[i] ? store(call, i, tn_tensor_view(tensors[i])) : TN_OK;
    for (int32_t dim = 0; status == TN_OK && dim < dim_count; dim++) {
        if (self->reported[dim] != TN_UNKNOWN_DIM)
            status = tn_set_dim(call, dim, self->reported[dim]);
    }
    return status == TN_OK && !tn_py_finish_reading(&self->origin) ? TN_DEVICE_ERROR : status;
}

/* Most bodies return one small, dense array that is just what the output expects. */
static bool store_as_it_is(const tn_call *call, PyObject *returned)
{
    tn_view output = output_of(call, 0);
    PyArrayObject *array = (PyArrayObject *)returned;
    if (!PyArray_CheckExact(returned) || !PyArray_ISCARRAY_RO(array) ||
        output.device.type != TN_CPU || output.dtype != tn_py_dtype_of(PyArray_DESCR(array)) ||
        output.rank != PyArray_NDIM(array) || !output.data)
        return false;
    for (int32_t axis = 0; axis < output.rank; axis++) {
        if (output.shape[axis] != PyArray_DIM(array, axis))
            return false;
    }
    if (tn_view_count(&output) >= TN_PY_LARGE_ELEMENTS || !tn_view_is_dense(&output))
        return false;
    memmove(output.data, PyArray_DATA(array), (size_t)tn_view_bytes(&output));
    return true;
}

tn_status tn_py_store_results(tn_call *call, PyObject *returned, PyObject *arguments)
{
    const tn_op *op = call->op;
    int32_t count = call->output_count;
    if (count > TN_MAX_PARAMS)
        return tn_fail(call, TN_UNSUPPORTED, "a Python op has at most %d results", TN_MAX_PARAMS);
    bool single = op->result_count == 1 && !(op->results[0]->flags & TN_PARAM_LIST);
    if (single && bounded_dim(op, op->results[0]) < 0 && store_as_it_is(call, returned))
        return TN_OK;
    PyObject *items =
        single ? NULL : tn_py_hook("result_tuple", "(sOi)", op->name, returned, count);
    if (!single && !items)
        return TN_INVALID;

    delivery self;
    self.call = call;
    self.arguments = arguments;
    self.origin = (tn_py_origin){.device = call->device, .stream = call->stream};
    self.updates_operands = false;
    for (int32_t i = 0; i < op->result_count; i++)
        self.updates_operands |= op->results[i]->tied >= 0;

    tn_tensor *tensors[TN_MAX_PARAMS];
    memset(tensors, 0, (size_t)count * sizeof(tn_tensor *));
    tn_status status = deliver(&self, single ? &returned : PySequence_Fast_ITEMS(items), tensors);
    for (int32_t i = 0; i < count; i++)
        tn_tensor_release(tensors[i]);
    Py_XDECREF(items);
    return status;
}
