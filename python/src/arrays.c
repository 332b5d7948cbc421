/* Arrays in and out. NumPy's go through its C API and torch's through DLPack's exchange API, which
 * are the quick ways; any other array goes through `__dlpack__` or the buffer protocol. */
#include "arrays.h"

#include "dtypes.h"
#include "tensor.h"
#include "torch.h"

_Static_assert(sizeof(npy_intp) == sizeof(int64_t), "NumPy's shapes serve as Tenon's");

/* What an array type other than NumPy's offers. */
typedef struct library {
    PyTypeObject *type;
    const tn_dlpack_exchange *exchange; /* May be NULL. */
    bool is_torch;
} library;

static tn_tensor *wrap(const tn_view *view, uint32_t flags, PyObject *owner)
{
    tn_tensor *tensor = NULL;
    tn_error error;
    if (tn_tensor_wrap(view, flags, owner ? tn_py_release : NULL, owner, &tensor, &error) == TN_OK)
        Py_XINCREF(owner);
    else
        tn_py_raise(&error);
    return tensor;
}

/* Makes a tensor of `converted`, a new reference to a stand-in for the caller's array, or NULL. */
static tn_tensor *import_converted(PyObject *converted, uint32_t flags, tn_py_origin *origin)
{
    tn_tensor *tensor = NULL;
    if (converted && converted != Py_None)
        tensor = tn_py_import(converted, flags | TN_PY_KEEP, origin);
    Py_XDECREF(converted);
    return tensor;
}

static tn_tensor *import_numpy(PyArrayObject *array, uint32_t flags, tn_py_origin *origin)
{
    int64_t strides[TN_MAX_RANK];
    tn_view view = {
        .data = PyArray_DATA(array),
        .device = {TN_CPU, 0},
        .rank = PyArray_NDIM(array),
        .dtype = tn_py_dtype_of(PyArray_DESCR(array)),
        .shape = PyArray_DIMS(array),
        .strides = strides,
    };
    if (view.dtype == TN_NO_DTYPE) {
        PyErr_Format(PyExc_TypeError, "Tenon has no dtype %S", PyArray_DESCR(array));
        return NULL;
    }
    if (view.rank > TN_MAX_RANK) {
        PyErr_Format(PyExc_ValueError, "it has %d dimensions, and the limit is %d", view.rank,
                     TN_MAX_RANK);
        return NULL;
    }

    /* Sizes are powers of two. A field of a packed record can lie between whole elements. */
    int64_t size = tn_dtype_size(view.dtype);
    uint64_t remainders = 0;
    for (int32_t axis = 0; axis < view.rank; axis++) {
        int64_t bytes = PyArray_STRIDE(array, axis);
        remainders |= view.shape[axis] > 1 ? (uint64_t)bytes & (uint64_t)(size - 1) : 0;
        strides[axis] = bytes >> __builtin_ctzll((uint64_t)size);
    }
    if (remainders || PyArray_ISBYTESWAPPED(array)) {
        int writes = (flags & TN_PY_WRITE) != 0;
        return import_converted(tn_py_hook("native_copy", "(Oi)", array, writes), flags, origin);
    }
    return wrap(&view, PyArray_ISWRITEABLE(array) ? 0 : TN_TENSOR_READ_ONLY,
                flags & TN_PY_KEEP ? (PyObject *)array : NULL);
}

/* A call runs on the stream of its first operand on a device. DLPack can order only some kinds of
 * array against another stream, so where streams differ, the host waits. */
static bool join_stream(tn_py_origin *origin, tn_device device, void *stream)
{
    if (device.type == TN_CPU || device.type == TN_DLPACK_PINNED)
        return true;
    if (origin->device.type == 0) {
        origin->device = device;
        origin->stream = stream;
    }
    if (stream == origin->stream)
        return true;
    origin->mixes_streams = true;
    return tn_py_synchronize(device, stream);
}

bool tn_py_finish_reading(const tn_py_origin *origin)
{
    return !origin->mixes_streams || tn_py_synchronize(origin->device, origin->stream);
}

static bool join_exchanged(tn_py_origin *origin, const tn_dlpack_exchange *exchange,
                           tn_device device)
{
    void *stream = NULL;
    return device.type == TN_CPU ||
           (exchange->current_stream(device.type, device.index, &stream) == 0 &&
            join_stream(origin, device, stream));
}

/* Programs use few array types, so remembering the last one saves nearly every look-up. */
static library last;

bool tn_py_is_known_array(PyObject *object)
{
    return Py_IS_TYPE(object, last.type) && last.exchange;
}

static bool find_library(PyObject *object, library *out_library)
{
    PyTypeObject *type = Py_TYPE(object);
    if (last.type == type) {
        *out_library = last;
        return true;
    }

    int is_torch = tn_py_torch_recognize(object);
    if (is_torch < 0)
        return false;
    *out_library =
        (library){(PyTypeObject *)Py_NewRef(type), tn_dlpack_find_exchange(type), is_torch};
    PyTypeObject *previous = last.type;
    last = *out_library;
    Py_XDECREF(previous);
    return true;
}

static tn_tensor *exchange_tensor(PyObject *object, const tn_dlpack_exchange *exchange, bool keep)
{
    if (keep || !exchange->lend) {
        tn_dlpack_tensor *managed = NULL;
        return exchange->share(object, &managed) == 0 ? tn_dlpack_import(managed) : NULL;
    }
    tn_view view;
    return exchange->lend(object, &view) == 0 ? wrap(&view, 0, NULL) : NULL;
}

static tn_tensor *import_exchanged(PyObject *object, const tn_dlpack_exchange *exchange, bool keep,
                                   tn_py_origin *origin)
{
    tn_tensor *tensor = exchange_tensor(object, exchange, keep);
    if (!tensor)
        return NULL;

    if (!origin->exchange)
        origin->exchange = exchange;
    if (join_exchanged(origin, exchange, tn_tensor_view(tensor)->device))
        return tensor;
    tn_tensor_release(tensor);
    return NULL;
}

bool tn_py_peek(PyObject *object, tn_view *out_view, tn_py_origin *origin)
{
    library from = last;
    if (!tn_py_is_known_array(object))
        return false;
    if (from.is_torch ? !tn_py_torch_peek(object, out_view, origin)
                      : !from.exchange->lend || from.exchange->lend(object, out_view) != 0) {
        PyErr_Clear();
        return false;
    }

    origin->exchange = origin->exchange ? origin->exchange : from.exchange;
    origin->is_torch |= from.is_torch;
    uintptr_t size = (uintptr_t)tn_dtype_size(out_view->dtype);
    return out_view->device.type == TN_CPU && out_view->data && out_view->strides &&
           out_view->byte_offset == 0 && out_view->rank <= TN_MAX_RANK &&
           ((uintptr_t)out_view->data & (size - 1)) == 0;
}

static tn_tensor *import_produced(PyObject *object, const char *hook, tn_py_origin *origin)
{
    PyObject *offer = tn_py_hook(hook, "(O)", object);
    PyObject *array = NULL;
    PyObject *number = NULL;
    tn_device device;
    tn_tensor *tensor = NULL;
    if (offer && PyArg_ParseTuple(offer, "O(ii)O", &array, &device.type, &device.index, &number)) {
        void *stream = tn_dlpack_read_stream(number);
        origin->mixes_streams |= number == Py_None;
        if (!PyErr_Occurred() && join_stream(origin, device, stream))
            tensor = tn_dlpack_import_object(array, device, origin->stream);
    }
    Py_XDECREF(offer);
    return tensor;
}

static tn_tensor *import_torch(PyObject *object, const tn_dlpack_exchange *exchange, uint32_t flags,
                               tn_py_origin *origin)
{
    bool written = flags & TN_PY_WRITE;
    PyObject *admitted = tn_py_torch_admit(object, written, origin);
    if (!admitted)
        return NULL;

    origin->is_torch = true;
    tn_tensor *tensor = NULL;
    if (!written || tn_py_torch_note_write(admitted))
        tensor = exchange ? import_exchanged(admitted, exchange, false, origin)
                          : import_produced(admitted, "shareable_torch_tensor", origin);
    if (tensor && ((flags & TN_PY_KEEP) || admitted != object)) {
        tn_tensor *lent = tensor;
        tensor = tn_py_torch_borrow(admitted, admitted != object, tn_tensor_view(lent), origin);
        tn_tensor_release(lent);
    }
    Py_DECREF(admitted);
    return tensor;
}

bool tn_py_note_write(PyObject *object)
{
    library from = {0};
    return PyArray_CheckExact(object) ||
           (find_library(object, &from) && (!from.is_torch || tn_py_torch_note_write(object)));
}

tn_tensor *tn_py_import(PyObject *object, uint32_t flags, tn_py_origin *origin)
{
    if (PyArray_CheckExact(object))
        return import_numpy((PyArrayObject *)object, flags, origin);
    if (Py_IS_TYPE(object, &tn_py_tensor_type)) {
        const tn_py_tensor *own = (const tn_py_tensor *)object;
        bool joined = join_stream(origin, tn_tensor_view(own->tensor)->device, own->stream);
        return joined ? tn_tensor_retain(own->tensor) : NULL;
    }

    library from;
    if (!find_library(object, &from))
        return NULL;
    if (from.is_torch)
        return import_torch(object, from.exchange, flags, origin);
    if (from.exchange)
        return import_exchanged(object, from.exchange, flags & TN_PY_KEEP, origin);
    if (PyArray_Check(object) || !PyObject_HasAttrString(object, "__dlpack__")) {
        int writes = (flags & TN_PY_WRITE) != 0;
        return import_converted(tn_py_hook("as_numpy", "(Oi)", object, writes), flags, origin);
    }

    if (!origin->producer)
        origin->producer = object;
    return import_produced(object, "shareable", origin);
}

tn_tensor *tn_py_import_as(PyObject *object, tn_dtype dtype, uint32_t flags, tn_py_origin *origin)
{
    if (!PyLong_Check(object) && !PyFloat_CheckExact(object) && !PyComplex_CheckExact(object) &&
        !PyList_Check(object) && !PyTuple_Check(object))
        return tn_py_import(object, flags, origin);
    return import_converted(tn_py_hook("literal_array", "(ON)", object, tn_py_dtype_object(dtype)),
                            flags, origin);
}

static PyObject *hand_over(tn_dlpack_tensor *managed, const tn_dlpack_exchange *exchange)
{
    void *array = NULL;
    return managed && exchange->adopt(managed, &array) == 0 ? array : NULL;
}

/* The base of a small NumPy result. NumPy's own allocator would first look up its memory policy,
 * and again to free, which takes a fifth of the smallest call. */
typedef struct memory {
    PyObject_VAR_HEAD _Alignas(16) char bytes[];
} memory;

/* The last small one to be dropped. A loop soon wants another of its size. */
static memory *spare;

static void drop_memory(PyObject *self)
{
    enum { MOST_SPARE_BYTES = 512 };
    memory *unwanted = (memory *)self;
    if (Py_SIZE(self) <= MOST_SPARE_BYTES) {
        unwanted = spare;
        spare = (memory *)self;
    }
    if (unwanted)
        PyObject_Free(unwanted);
}

/* NumPy asks for this before it lets `flags.writeable` be set again. */
static int lend_memory(PyObject *self, Py_buffer *buffer, int flags)
{
    return PyBuffer_FillInfo(buffer, self, ((memory *)self)->bytes, Py_SIZE(self), 0, flags);
}

static PyTypeObject memory_type = {
    .ob_base = TN_PY_TYPE_HEAD,
    .tp_name = "tenon._core.Memory",
    .tp_basicsize = sizeof(memory),
    .tp_itemsize = 1,
    .tp_dealloc = drop_memory,
    .tp_as_buffer = &(PyBufferProcs){.bf_getbuffer = lend_memory},
};

static memory *new_memory(Py_ssize_t bytes)
{
    memory *reused = spare;
    if (!reused || Py_SIZE(reused) != bytes)
        return PyObject_NewVar(memory, &memory_type, bytes);
    spare = NULL;
    return (memory *)PyObject_Init((PyObject *)reused, &memory_type);
}

static PyObject *empty_numpy(const tn_view *type, void **out_data)
{
    memory *owner = new_memory(tn_view_bytes(type));
    if (!owner)
        return NULL;
    *out_data = owner->bytes;
    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, tn_py_descr(type->dtype), type->rank,
                                           type->shape, NULL, owner->bytes, NPY_ARRAY_CARRAY, NULL);
    if (!array)
        Py_DECREF(owner);
    else if (PyArray_SetBaseObject((PyArrayObject *)array, (PyObject *)owner) < 0)
        Py_CLEAR(array);
    return array;
}

PyObject *tn_py_empty(const tn_view *type, const tn_py_origin *origin, void **out_data)
{
    if (!origin->exchange)
        return empty_numpy(type, out_data);

    tn_dlpack_tensor *managed = tn_dlpack_allocate(type);
    *out_data = managed ? managed->view.data : NULL;
    return hand_over(managed, origin->exchange);
}

/* torch has neither read-only tensors nor negative strides, so it gets a copy of such a view. */
static bool suits_every_library(const tn_tensor *tensor)
{
    const tn_view *view = tn_tensor_view(tensor);
    for (int32_t axis = 0; axis < view->rank; axis++) {
        if (view->strides[axis] < 0)
            return false;
    }
    return !tn_tensor_is_read_only(tensor);
}

static bool suits_numpy(const tn_view *view)
{
    return view->device.type == TN_CPU && (view->dtype != TN_BF16 || tn_py_numpy_has_bf16());
}

PyObject *tn_py_export(tn_tensor *tensor, const tn_py_origin *origin)
{
    const tn_view *view = tn_tensor_view(tensor);
    if (!origin->exchange && !origin->producer && !origin->is_torch) {
        if (suits_numpy(view))
            return tn_py_to_numpy(tensor, view, !tn_tensor_is_read_only(tensor));
        return tn_py_tensor_new(tensor, origin->stream);
    }

    /* An empty view has no place in a loan, and would hold it for nothing. */
    if (!suits_every_library(tensor) || (origin->loans && tn_view_count(view) == 0)) {
        tn_tensor *copy = tn_py_copy(tensor, view->device, origin->stream);
        tn_tensor_release(tensor);
        if (!copy)
            return NULL;
        tensor = copy;
    }
    tn_py_window window;
    PyObject *lender = tn_py_torch_find_window(tn_tensor_view(tensor), origin, &window);
    if (lender) {
        tn_tensor_release(tensor);
        return tn_py_torch_view(&window, lender);
    }
    if (origin->exchange)
        return hand_over(tn_dlpack_export(tensor), origin->exchange);
    PyObject *own = tn_py_tensor_new(tensor, origin->stream);
    if (own && origin->is_torch)
        return tn_py_hook("torch_tensor", "(N)", own);
    return own ? tn_py_hook("array_like", "(NO)", own, origin->producer) : NULL;
}

bool tn_py_add_arrays(PyObject *Py_UNUSED(module))
{
    return PyType_Ready(&memory_type) == 0;
}
