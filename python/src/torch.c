/* torch decides what an operator means by two sets of dispatch keys: the tensor's and the thread's.
 * Asking for those through Python costs more than a whole call. So we read the words, and call the
 * C++ functions, ourselves, and leave all but the commonest case to tenon._torch_tensors. */
#include "torch.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* As `Facts` in tenon._torch_tensors. We keep that tuple for good. */
static struct {
    PyTypeObject *tensor_type;
    PyTypeObject *parameter_type;
    Py_ssize_t body_offset;
    Py_ssize_t keys_offset;
    unsigned long long plain_keys;
    unsigned long long inference_keys;
    unsigned long long autocast_keys;
    PyObject *increment_version;
    PyObject *forward_mode;
} facts;

static struct {
    void *library;
    bool (*requires_grad)(const void *body);
    int32_t (*storage_size)(const void *handle, int64_t *out_bytes);
    int32_t (*offset)(const void *handle, int64_t *out_elements);
    int32_t (*data)(const void *handle, void **out_data);
    int32_t (*device_type)(const void *handle, int32_t *out_type);
    int32_t (*dtype)(const void *handle, int32_t *out_dtype);
    int32_t (*rank)(const void *handle, int64_t *out_rank);
    int32_t (*shape)(const void *handle, int64_t **out_shape);
    int32_t (*strides)(const void *handle, int64_t **out_strides);
    bool (*is_grad_enabled)(void);
    bool (*has_function_mode)(void);
    int (*thread_count)(void);
} native;

/* c10::impl::PODLocalDispatchKeySet. A bit is set where the thread differs from the default. */
typedef struct thread_keys {
    uint64_t included;
    uint64_t excluded;
} thread_keys;

static const char thread_keys_symbol[] = "_ZN3c104impl26raw_local_dispatch_key_setE";

static PyObject *level_name;
static PyObject *storage_name;
static PyObject *offset_name;
static PyObject *view_name;

static bool find_symbol(void *pointer, const char *name)
{
    void *address = native.library ? dlsym(native.library, name) : NULL;
    if (!address)
        PyErr_Format(PyExc_RuntimeError, "this torch has no %s, which Tenon needs", name);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

static bool find_symbols(void)
{
    const thread_keys *keys = NULL;
    native.library = dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
    return find_symbol(&native.requires_grad, "_ZNK3c1010TensorImpl13requires_gradEv") &&
           find_symbol(&native.storage_size, "aoti_torch_get_storage_size") &&
           find_symbol(&native.offset, "aoti_torch_get_storage_offset") &&
           find_symbol(&native.data, "aoti_torch_get_data_ptr") &&
           find_symbol(&native.device_type, "aoti_torch_get_device_type") &&
           find_symbol(&native.dtype, "aoti_torch_get_dtype") &&
           find_symbol(&native.rank, "aoti_torch_get_dim") &&
           find_symbol(&native.shape, "aoti_torch_get_sizes") &&
           find_symbol(&native.strides, "aoti_torch_get_strides") &&
           find_symbol(&native.is_grad_enabled, "_ZN3c108GradMode10is_enabledEv") &&
           find_symbol(&native.has_function_mode, "_ZN2at4impl27torch_function_mode_enabledEv") &&
           find_symbol(&native.thread_count, "_ZN2at15get_num_threadsEv") &&
           find_symbol(&keys, thread_keys_symbol);
}

static bool intern(PyObject **name, const char *text)
{
    *name = PyUnicode_InternFromString(text);
    return *name != NULL;
}

static bool learn_facts(void)
{
    PyObject *known = tn_py_hook("torch_facts", "()");
    return known &&
           PyArg_ParseTuple(known, "OOnnKKKOO", &facts.tensor_type, &facts.parameter_type,
                            &facts.body_offset, &facts.keys_offset, &facts.plain_keys,
                            &facts.inference_keys, &facts.autocast_keys, &facts.increment_version,
                            &facts.forward_mode) &&
           intern(&level_name, "_current_level") && intern(&storage_name, "untyped_storage") &&
           intern(&offset_name, "storage_offset") && intern(&view_name, "as_strided");
}

bool tn_py_torch_prepare(void)
{
    static bool ready;
    ready = ready || (learn_facts() && find_symbols());
    return ready;
}

int tn_py_torch_recognize(PyObject *object)
{
    for (const PyTypeObject *type = Py_TYPE(object); type; type = type->tp_base) {
        if (strcmp(type->tp_name, "torch._C.TensorBase") == 0)
            return tn_py_torch_prepare() ? 1 : -1;
    }
    return 0;
}

/* The tensor's c10::TensorImpl. */
static const char *body_of(const PyObject *object)
{
    return *(const char *const *)((const char *)object + facts.body_offset);
}

/* By the number of each c10::ScalarType, which torch's stored files fix. */
static const tn_dtype dtypes[] = {
    [0] = TN_U8,    [1] = TN_I8,    [2] = TN_I16,  [3] = TN_I32,  [4] = TN_I64,
    [5] = TN_F16,   [6] = TN_F32,   [7] = TN_F64,  [9] = TN_C64,  [10] = TN_C128,
    [11] = TN_BOOL, [15] = TN_BF16, [27] = TN_U16, [28] = TN_U32, [29] = TN_U64,
};

static bool read_layout(const char *body, tn_view *out_view)
{
    int32_t dtype = 0;
    int64_t rank = 0;
    if (native.dtype(&body, &dtype) != 0 || (size_t)dtype >= Py_ARRAY_LENGTH(dtypes) ||
        native.rank(&body, &rank) != 0)
        return false;
    *out_view = (tn_view){.dtype = dtypes[dtype], .rank = (int32_t)rank, .device = {TN_CPU, 0}};
    return out_view->dtype != TN_NO_DTYPE && native.shape(&body, &out_view->shape) == 0 &&
           native.strides(&body, &out_view->strides) == 0;
}

/* Sharded training frees or shrinks a parameter's storage, and leaves its layout as it was. */
static bool has_storage(const char *body, const tn_view *layout)
{
    int64_t bytes = 0;
    int64_t offset = 0;
    return native.storage_size(&body, &bytes) == 0 && native.offset(&body, &offset) == 0 &&
           offset * tn_dtype_size(layout->dtype) + tn_py_span_of(layout).end <= bytes;
}

static const thread_keys *keys_of_thread(void)
{
    static _Thread_local const thread_keys *keys;
    if (!keys)
        keys = dlsym(native.library, thread_keys_symbol);
    return keys;
}

/* Asking a tensor for its tangent is slow, and most programs have none. */
static bool may_have_tangents(void)
{
    PyObject *level = PyDict_GetItemWithError(facts.forward_mode, level_name);
    return !level || PyLong_AsLong(level) >= 0;
}

static bool may_be_narrow(PyObject *object)
{
    PyObject *size = PyObject_GetAttrString(object, "itemsize");
    bool wide = size && PyLong_AsLong(size) > 2;
    Py_XDECREF(size);
    PyErr_Clear();
    return !wide;
}

/* Whether the origin's caller may use the tensor's memory and ignore all else. It is quick, and so
 * may miss such a tensor. */
static bool is_ordinary(PyObject *object, tn_py_origin *origin, tn_view *out_layout)
{
    const char *body = body_of(object);
    if ((*(const uint64_t *)(body + facts.keys_offset) & ~facts.plain_keys) ||
        !read_layout(body, out_layout) || !has_storage(body, out_layout))
        return false;
    if (origin->caller == TN_PY_TORCH_KERNEL)
        return true;
    if (!Py_IS_TYPE(object, facts.tensor_type) && !Py_IS_TYPE(object, facts.parameter_type))
        return false;
    if (native.requires_grad(body) && native.is_grad_enabled())
        return false;
    if (origin->has_no_mode)
        return true;

    const thread_keys *thread = keys_of_thread();
    if ((thread->included & ~facts.inference_keys) || native.has_function_mode() ||
        may_have_tangents())
        return false;
    origin->has_no_mode = !(thread->excluded & facts.autocast_keys);
    return origin->has_no_mode || !may_be_narrow(object);
}

/* DLPack's `lend` takes three times as long, as it makes and drops a reference to the tensor. */
bool tn_py_torch_peek(PyObject *object, tn_view *out_view, tn_py_origin *origin)
{
    enum { TORCH_CPU = 0 };
    const char *body = body_of(object);
    int32_t device = 0;
    return is_ordinary(object, origin, out_view) && native.device_type(&body, &device) == 0 &&
           device == TORCH_CPU && native.data(&body, &out_view->data) == 0;
}

PyObject *tn_py_torch_admit(PyObject *object, bool written, tn_py_origin *origin)
{
    tn_view layout;
    if (is_ordinary(object, origin, &layout))
        return Py_NewRef(object);

    PyObject *admitted = tn_py_hook("admit_torch_tensor", "(Oii)", object, origin->caller, written);
    if (admitted == Py_None) {
        origin->diverted = true;
        Py_CLEAR(admitted);
    }
    return admitted;
}

typedef struct tn_py_loan {
    struct tn_py_loan *next;
    PyObject *lender; /* Borrowed from the call's arguments. */
    PyObject *storage;
    const tn_view *view;
    atomic_int holders; /* The tensor, and the origin if the loan has joined one. */
} tn_py_loan;

static void end_loan(void *owner)
{
    tn_py_loan *loan = owner;
    if (--loan->holders > 0)
        return;
    tn_py_release(loan->storage);
    free(loan);
}

tn_tensor *tn_py_torch_borrow(PyObject *object, bool is_copy, const tn_view *view,
                              tn_py_origin *origin)
{
    PyObject *storage = PyObject_CallMethodNoArgs(object, storage_name);
    tn_py_loan *loan = storage ? malloc(sizeof *loan) : NULL;
    if (!loan) {
        Py_XDECREF(storage);
        return storage ? (void *)PyErr_NoMemory() : NULL;
    }

    *loan = (tn_py_loan){origin->loans, object, storage, NULL, 1};
    tn_tensor *tensor = NULL;
    tn_error error;
    if (tn_tensor_wrap(view, 0, end_loan, loan, &tensor, &error) != TN_OK) {
        end_loan(loan);
        return (void *)tn_py_raise(&error);
    }
    loan->view = tn_tensor_view(tensor);
    if (!is_copy) {
        loan->holders++;
        origin->loans = loan;
    }
    return tensor;
}

PyObject *tn_py_torch_end_loans(tn_py_origin *origin, PyObject *returned)
{
    while (origin->loans) {
        tn_py_loan *loan = origin->loans;
        origin->loans = loan->next;
        if (returned && loan->holders > 1) {
            PyObject *pinned = tn_py_hook("pin_torch_storage", "(O)", loan->lender);
            if (!pinned)
                Py_CLEAR(returned);
            Py_XDECREF(pinned);
        }
        end_loan(loan);
    }
    return returned;
}

/* Where `view` starts in `whole`, in bytes, or -1 if it is not a part of that. */
static intptr_t place_in(const tn_view *whole, const tn_view *view)
{
    intptr_t start = (intptr_t)view->data - (intptr_t)whole->data;
    bool is_inside = start >= 0 && whole->dtype == view->dtype &&
                     start + tn_py_span_of(view).end <= tn_py_span_of(whole).end &&
                     tn_view_count(whole) > 0 && tn_view_count(view) > 0;
    return is_inside ? start : -1;
}

PyObject *tn_py_torch_find_window(const tn_view *view, const tn_py_origin *origin,
                                  tn_py_window *out_window)
{
    const tn_py_loan *loan = origin->loans;
    while (loan && place_in(loan->view, view) < 0)
        loan = loan->next;
    if (!loan)
        return NULL;

    out_window->tuples = NULL;
    out_window->rank = view->rank;
    out_window->offset = place_in(loan->view, view) / tn_dtype_size(view->dtype);
    for (int32_t axis = 0; axis < view->rank; axis++) {
        if (view->strides[axis] < 0)
            return NULL;
        out_window->shape[axis] = view->shape[axis];
        out_window->strides[axis] = view->strides[axis];
    }
    return loan->lender;
}

static PyObject *tuple_of(int32_t count, const int64_t *numbers)
{
    PyObject *tuple = PyTuple_New(count);
    for (int32_t i = 0; tuple && i < count; i++)
        tn_py_set_item(&tuple, i, PyLong_FromLongLong(numbers[i]));
    return tuple;
}

PyObject *tn_py_torch_tuples(const tn_py_window *window)
{
    return Py_BuildValue("(NN)", tuple_of(window->rank, window->shape),
                         tuple_of(window->rank, window->strides));
}

/* Where the window starts in the storage of `base`; None stands for where `base` does. */
static PyObject *storage_offset(const tn_py_window *window, PyObject *base)
{
    if (window->offset == 0)
        Py_RETURN_NONE;
    PyObject *own = PyObject_CallMethodNoArgs(base, offset_name);
    long long start = own ? PyLong_AsLongLong(own) : -1;
    Py_XDECREF(own);
    return start < 0 ? NULL : PyLong_FromLongLong(start + window->offset);
}

PyObject *tn_py_torch_view(const tn_py_window *window, PyObject *lender)
{
    /* Gradients are off if the lender requires them, and no other result then does. */
    PyObject *base = native.requires_grad(body_of(lender))
                         ? PyObject_CallMethod(lender, "detach", NULL)
                         : Py_NewRef(lender);
    PyObject *offset = base ? storage_offset(window, base) : NULL;
    PyObject *tuples = NULL;
    if (offset)
        tuples = window->tuples ? Py_NewRef(window->tuples) : tn_py_torch_tuples(window);

    PyObject *result = NULL;
    if (tuples) {
        PyObject *args[] = {base, PyTuple_GET_ITEM(tuples, 0), PyTuple_GET_ITEM(tuples, 1), offset};
        result = PyObject_VectorcallMethod(view_name, args, offset == Py_None ? 3 : 4, NULL);
    }
    Py_XDECREF(tuples);
    Py_XDECREF(offset);
    Py_XDECREF(base);
    return result;
}

bool tn_py_torch_note_write(PyObject *object)
{
    PyObject *tensors = PyTuple_Pack(1, object);
    PyObject *answer = tensors ? PyObject_CallOneArg(facts.increment_version, tensors) : NULL;
    Py_XDECREF(tensors);
    Py_XDECREF(answer);
    return answer != NULL;
}

int32_t tn_py_torch_threads(void)
{
    return native.thread_count();
}
