/* tenon.Tensor. It owns the memory behind each NumPy result, and is itself the result when that is
 * on a device and no operand says which library should get it. */
#include "tensor.h"

#include "dlpack.h"
#include "dtypes.h"
#include "settings.h"

PyObject *tn_py_tensor_new(tn_tensor *tensor, void *stream)
{
    tn_py_tensor *self = PyObject_New(tn_py_tensor, &tn_py_tensor_type);
    if (!self) {
        tn_tensor_release(tensor);
        return NULL;
    }
    self->tensor = tensor;
    self->stream = stream;
    return (PyObject *)self;
}

static void tensor_dealloc(PyObject *self)
{
    tn_tensor_release(((tn_py_tensor *)self)->tensor);
    PyObject_Free(self);
}

static const tn_view *view_of(PyObject *self)
{
    return tn_tensor_view(((tn_py_tensor *)self)->tensor);
}

static PyObject *get_shape(PyObject *self, void *Py_UNUSED(closure))
{
    return tn_py_shape(view_of(self));
}

static PyObject *get_dtype(PyObject *self, void *Py_UNUSED(closure))
{
    return tn_py_dtype_object(view_of(self)->dtype);
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure))
{
    return tn_py_device_object(view_of(self)->device);
}

tn_tensor *tn_py_copy(const tn_tensor *tensor, tn_device device, void *stream)
{
    tn_py_run *run = tn_py_run_begin(NULL, stream);
    if (!run)
        return NULL;

    tn_tensor *copy = NULL;
    tn_error error;
    tn_py_run_release_gil(run);
    tn_status status = tn_tensor_copy(run->context, tensor, device, &copy, &error);
    return tn_py_run_end(run, status, &error) ? copy : NULL;
}

bool tn_py_synchronize(tn_device device, void *stream)
{
    tn_py_run *run = tn_py_run_begin(NULL, stream);
    if (!run)
        return false;

    tn_error error;
    tn_py_run_release_gil(run);
    return tn_py_run_end(run, tn_context_synchronize(run->context, device, &error), &error);
}

PyObject *tn_py_to_numpy(tn_tensor *tensor, const tn_view *view, bool writable)
{
    PyObject *owner = tn_py_tensor_new(tensor, NULL);
    PyArray_Descr *descr = owner ? tn_py_descr(view->dtype) : NULL;
    if (!descr) {
        Py_XDECREF(owner);
        return NULL;
    }

    npy_intp strides[TN_MAX_RANK];
    for (int32_t axis = 0; axis < view->rank; axis++)
        strides[axis] = view->strides[axis] * tn_dtype_size(view->dtype);

    /* Given no data, as for an empty tensor, NumPy would allocate and misread the flags. */
    void *data = view->data ? view->data : owner;
    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, descr, view->rank, view->shape, strides,
                                           data, writable ? NPY_ARRAY_WRITEABLE : 0, NULL);
    if (!array)
        Py_DECREF(owner);
    else if (PyArray_SetBaseObject((PyArrayObject *)array, owner) < 0)
        Py_CLEAR(array);
    return array;
}

static PyObject *to_numpy(PyObject *object, PyObject *Py_UNUSED(unused))
{
    const tn_py_tensor *self = (const tn_py_tensor *)object;
    tn_tensor *copy = tn_py_copy(self->tensor, (tn_device){TN_CPU, 0}, self->stream);
    return copy ? tn_py_to_numpy(copy, tn_tensor_view(copy), true) : NULL;
}

static bool order_before(const tn_py_tensor *self, tn_device device, PyObject *number)
{
    if (device.type == TN_CPU)
        return true;
    void *stream = tn_dlpack_read_stream(number);
    if (PyErr_Occurred())
        return false;
    return stream == self->stream || (intptr_t)stream == TN_DLPACK_ANY_STREAM ||
           tn_py_synchronize(device, self->stream);
}

static PyObject *to_dlpack(PyObject *object, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"stream", "max_version", "dl_device", "copy", NULL};
    PyObject *stream = Py_None;
    PyObject *version = Py_None;
    PyObject *device = Py_None;
    PyObject *copy = Py_None;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|$OOOO:__dlpack__", names, &stream, &version,
                                     &device, &copy))
        return NULL;

    tn_py_tensor *self = (tn_py_tensor *)object;
    tn_device own = view_of(object)->device;
    tn_device wanted = own;
    int major = 0;
    int minor = 0;
    if ((version != Py_None && !PyArg_Parse(version, "(ii)", &major, &minor)) ||
        (device != Py_None && !PyArg_Parse(device, "(ii)", &wanted.type, &wanted.index)))
        return NULL;

    /* Before version 1, DLPack cannot say that a tensor is read-only. */
    bool versioned = major >= TN_DLPACK_MAJOR;
    bool moves = wanted.type != own.type || wanted.index != own.index;
    bool copies = copy == Py_True || moves || (!versioned && tn_tensor_is_read_only(self->tensor));
    if (moves && wanted.type != TN_CPU)
        return PyErr_Format(PyExc_BufferError, "a Tensor goes only to its own device, or the CPU");
    if (copies && copy == Py_False)
        return PyErr_Format(PyExc_BufferError, "it needs a copy, because it is %s",
                            moves ? "on another device" : "read-only");

    tn_tensor *tensor =
        copies ? tn_py_copy(self->tensor, wanted, self->stream) : tn_tensor_retain(self->tensor);
    PyObject *capsule = tensor && order_before(self, wanted, stream)
                            ? tn_dlpack_capsule(tensor, versioned, copies)
                            : NULL;
    tn_tensor_release(tensor);
    return capsule;
}

static PyObject *dlpack_device(PyObject *self, PyObject *Py_UNUSED(unused))
{
    return Py_BuildValue("(ii)", view_of(self)->device.type, view_of(self)->device.index);
}

/* NumPy asks an array's base for plain bytes before it lets `flags.writeable` be set again. */
static int get_bytes(PyObject *self, Py_buffer *buffer, int flags)
{
    const tn_view *view = view_of(self);
    if ((flags & ~PyBUF_WRITABLE) || view->device.type != TN_CPU || !tn_view_is_dense(view)) {
        buffer->obj = NULL;
        PyErr_SetString(PyExc_BufferError, "a Tensor is shared through DLPack");
        return -1;
    }
    return PyBuffer_FillInfo(buffer, self, view->data, tn_view_bytes(view),
                             tn_tensor_is_read_only(((tn_py_tensor *)self)->tensor), flags);
}

static PyObject *tensor_repr(PyObject *self)
{
    return tn_py_hook("describe_tensor", "(O)", self);
}

static PyGetSetDef properties[] = {
    {"shape", get_shape, NULL, NULL, NULL},
    {"dtype", get_dtype, NULL, NULL, NULL},
    {"device", get_device, NULL, NULL, NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"numpy", to_numpy, METH_NOARGS, "Copies the elements into a NumPy array."},
    {"__dlpack__", TN_PY_FUNCTION(to_dlpack), METH_VARARGS | METH_KEYWORDS, NULL},
    {"__dlpack_device__", dlpack_device, METH_NOARGS, NULL},
    {0},
};

PyTypeObject tn_py_tensor_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon.Tensor",
    .tp_doc = "A result that NumPy cannot hold. Ops take it, and so does any from_dlpack().",
    .tp_basicsize = sizeof(tn_py_tensor),
    .tp_dealloc = tensor_dealloc,
    .tp_repr = tensor_repr,
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = get_bytes},
    .tp_getset = properties,
    .tp_methods = methods,
};

bool tn_py_add_tensor(PyObject *module)
{
    return PyModule_AddType(module, &tn_py_tensor_type) == 0;
}
