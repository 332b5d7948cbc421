/* Casting and checking a tiny call's arguments takes many times as long as its kernels. So a call
 * whose key recurs gets a tn_bound_call, or if it makes a view, that view's layout.
 *
 * Nothing here decides what a call means. A key is learnt only from a call that the full path has
 * just carried out, and whatever a key cannot describe exactly goes that way every time. */
#include "shortcut.h"

#include "torch.h"
#include "views.h"

/* With this many elements an op may be worth interrupting, and is long enough to hide the full
 * path's microsecond. */
enum { LONG_ELEMENTS = 1 << 19 };

typedef struct tn_py_shortcut {
    /* With neither of these, the call has to take the full path. */
    tn_bound_call *call;
    tn_py_window *window;
    /* Python code can run during a call: in the garbage collector, or on another thread. */
    bool busy;
    bool releases_gil;
    int32_t result_count;
    int32_t length;
    const tn_view *results[TN_KEY_RESULTS];
    tn_py_span *spans; /* Of the key's arrays. They follow the words. */
    uint64_t words[];
} shortcut;

/* Taking a shortcut */

/* The wide loads of memcmp would wait for the words that have just been stored. */
static inline bool matches(const shortcut *known, const tn_py_key *key)
{
    if (!known || known->length != key->length)
        return false;
    for (int32_t i = 0; i < key->length; i++) {
        if (known->words[i] != key->words[i])
            return false;
    }
    return true;
}

static bool out_overlaps_operand(const shortcut *known, const tn_py_key *key)
{
    int32_t out = key->array_count - 1;
    for (int32_t i = 0; i < out; i++) {
        intptr_t distance = (intptr_t)key->data[i] - (intptr_t)key->data[out];
        if (distance + known->spans[i].start < known->spans[out].end &&
            distance + known->spans[i].end > 0)
            return true;
    }
    return false;
}

static inline PyObject *make_results(const shortcut *known, tn_py_key *key)
{
    if (key->out)
        return tn_py_note_write(key->out) ? Py_NewRef(key->out) : NULL;

    void **data = key->data + key->array_count;
    if (known->result_count == 1)
        return tn_py_empty(known->results[0], key->origin, data);
    PyObject *results = PyTuple_New(known->result_count);
    for (int32_t i = 0; results && i < known->result_count; i++)
        tn_py_set_item(&results, i, tn_py_empty(known->results[i], key->origin, &data[i]));
    return results;
}

static inline PyObject *run_bound(const shortcut *known, tn_py_key *key)
{
    tn_py_run *run = tn_py_run_begin_with(key->settings);
    if (!run)
        return NULL;

    tn_error error;
    tn_status status = TN_OK;
    PyObject *results = make_results(known, key);
    if (results && known->releases_gil)
        tn_py_run_release_gil_briefly(run);
    if (results)
        status = tn_bound_call_run(known->call, run->context, key->data, &error);
    if (!tn_py_run_end(run, status, &error))
        Py_CLEAR(results);
    return results;
}

bool tn_py_shortcut_take(tn_py_slot *slot, tn_py_key *key, PyObject **returned, bool *recurs)
{
    shortcut *known = slot->known;
    if (!matches(known, key)) {
        /* A key takes its slot only on its second miss in a row, so passing ones cost little. */
        *recurs = slot->last_miss == key->hash;
        slot->last_miss = key->hash;
        return false;
    }
    if (known->busy ||
        (!known->window && (!known->call || (key->out && out_overlaps_operand(known, key)))))
        return false;

    slot->last_miss = 0;
    known->busy = true;
    *returned =
        known->window ? tn_py_view_through(known->window, key->given[0]) : run_bound(known, key);
    known->busy = false;
    return true;
}

/* Learning one */

static shortcut *create(const tn_py_slot *slot, const tn_py_key *key)
{
    size_t word_bytes = (size_t)key->length * sizeof(uint64_t);
    size_t span_bytes = (size_t)key->array_count * sizeof(tn_py_span);
    shortcut *known =
        slot->last_miss == key->hash ? calloc(1, sizeof *known + word_bytes + span_bytes) : NULL;
    if (known) {
        known->length = key->length;
        known->spans = mempcpy(known->words, key->words, word_bytes);
    }
    return known;
}

static void destroy(shortcut *known)
{
    if (!known)
        return;
    tn_bound_call_release(known->call);
    if (known->window)
        Py_XDECREF(known->window->tuples);
    free(known->window);
    free(known);
}

static void install(tn_py_slot *slot, shortcut *known)
{
    shortcut *loser = slot->known;
    if (loser && loser->busy)
        loser = known;
    else
        slot->known = known;
    destroy(loser);
}

void tn_py_shortcut_forget(tn_py_slot *slot)
{
    if (slot->known)
        install(slot, NULL);
}

static int64_t count_elements(const tn_view *view)
{
    return Py_MIN(tn_view_count(view), INT32_MAX);
}

/* The full path copies an array that the core cannot describe, and a bound call would not. */
static bool list_operands(shortcut *known, const tn_py_key *key, tn_tensor *const *operands,
                          int32_t count)
{
    bool same = count == key->array_count - (key->out != NULL);
    for (int32_t i = 0; same && i < count; i++) {
        const tn_view *view = tn_tensor_view(operands[i]);
        known->spans[i] = tn_py_span_of(view);
        same = view->data == key->data[i];
    }
    return same;
}

/* The full path has checked the dtype and shape of `out`, but takes any strides. */
static bool list_out(shortcut *known, const tn_py_key *key)
{
    tn_tensor *out = tn_py_import(key->out, TN_PY_WRITE, &(tn_py_origin){0});
    PyErr_Clear();
    bool dense = out && tn_view_is_dense(tn_tensor_view(out));
    tn_tensor_release(out);
    known->spans[key->array_count - 1] = tn_py_span_of(known->results[0]);
    return dense;
}

/* Their elements come out of `room`. They are given as NumPy's own dtypes. */
static bool list_results(shortcut *known, const tn_py_key *key, int64_t *room)
{
    const tn_view *result;
    while ((result = tn_bound_call_result(known->call, known->result_count))) {
        if (known->result_count == TN_KEY_RESULTS || result->dtype == TN_BF16)
            return false;
        known->results[known->result_count++] = result;
        *room -= count_elements(result);
    }
    return known->result_count > 0 && *room > 0 && (!key->out || list_out(known, key));
}

/* Ends the run in which the call was bound, or was found not to be bindable. */
static void finish_binding(shortcut *known, const tn_py_key *key, tn_py_run *run, int64_t *room)
{
    if (run)
        tn_py_run_end(run, TN_OK, NULL);
    PyErr_Clear();
    if (known->call && !list_results(known, key, room)) {
        tn_bound_call_release(known->call);
        known->call = NULL;
    }
}

void tn_py_shortcut_learn_op(tn_py_slot *slot, const tn_py_key *key, const tn_op *op,
                             const tn_arg *args)
{
    shortcut *known = create(slot, key);
    if (!known)
        return;

    tn_tensor *operands[TN_MAX_PARAMS];
    int32_t count = 0;
    int64_t room = LONG_ELEMENTS;
    for (int32_t i = 0; i < op->param_count; i++) {
        if (args[i].kind == TN_ARG_TENSOR) {
            operands[count++] = args[i].tensor;
            room -= count_elements(tn_tensor_view(args[i].tensor));
        }
    }
    if (room > 0 && !tn_op_returns_list(op) && list_operands(known, key, operands, count)) {
        tn_py_run *run = tn_py_run_begin_with(key->settings);
        if (run && tn_op_bind(run->context, op, args, op->param_count, &known->call, NULL) != TN_OK)
            known->call = NULL;
        finish_binding(known, key, run, &room);
        known->releases_gil = LONG_ELEMENTS - room >= TN_PY_LARGE_ELEMENTS;
    }
    install(slot, known);
}

/* A plan's work does not show in its inputs, so its kernels let go of the GIL as they always do.
 * Large results are left to the full path, in which a step's buffer can become one as it is. */
bool tn_py_shortcut_learn_plan(tn_py_slot *slot, const tn_py_key *key, const tn_plan *plan,
                               tn_tensor *const *inputs, int32_t count)
{
    shortcut *known = create(slot, key);
    if (!known)
        return true;

    tn_status status = TN_OK;
    if (list_operands(known, key, inputs, count)) {
        tn_py_run *run = tn_py_run_begin_with(key->settings);
        if (run)
            status = tn_plan_bind(plan, run->context, inputs, count, &known->call, NULL);
        finish_binding(known, key, run, &(int64_t){TN_PY_LARGE_ELEMENTS});
    }
    install(slot, known);
    return status != TN_UNSUPPORTED;
}

void tn_py_shortcut_learn_view(tn_py_slot *slot, const tn_py_key *key, const tn_py_window *window)
{
    shortcut *known = create(slot, key);
    if (!known)
        return;

    known->window = malloc(sizeof *window);
    if (known->window) {
        *known->window = *window;
        known->window->tuples = key->origin->is_torch ? tn_py_torch_tuples(window) : NULL;
        PyErr_Clear();
    }
    install(slot, known);
}
