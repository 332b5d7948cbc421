/* All that a bound call depends on, written down as words that are quick to compare: the arrays'
 * layouts, the options, and for an op, which it is and its attributes.
 *
 * Calls with equal words differ in nothing but their arrays' addresses and elements. */
#ifndef TENON_PYTHON_KEY_H
#define TENON_PYTHON_KEY_H

#include "cast.h"
#include "settings.h"

enum { TN_KEY_WORDS = 160, TN_KEY_ARRAYS = 32, TN_KEY_RESULTS = 16 };

typedef struct tn_py_key {
    uint64_t hash;
    int32_t length;
    int32_t array_count; /**< The arguments that are arrays, and then `out` if it was given. */

    /* These are of the call in hand, and are borrowed. They are not part of the key. */
    tn_py_settings *settings;
    tn_py_origin *origin;
    PyObject *const *given;
    PyObject *out;
    void *data[TN_KEY_ARRAYS + TN_KEY_RESULTS]; /**< The arrays' memory, and room for results'. */

    uint64_t words[TN_KEY_WORDS];
} tn_py_key;

/* Each describes a call whose arguments have been matched, and notes their library in its origin.
 * It returns false, with no exception, for a call that words cannot describe exactly. It may run
 * Python code. */
bool tn_py_key_of_op(tn_py_key *key, tn_py_call *call);
bool tn_py_key_of_plan(tn_py_key *key, PyObject *const *inputs, int32_t count, PyObject *out,
                       PyObject *defaults, tn_py_origin *origin);

/** Where the key belongs in a table of 2^`bits` places. */
static inline size_t tn_py_key_place(const tn_py_key *key, uint32_t bits)
{
    return (key->hash ^ key->hash >> 32U) * 0x9E3779B97F4A7C15U >> (64U - bits);
}

#endif
