/* What a call learns from its arrays: their library, device and stream. */
#ifndef TENON_PYTHON_ORIGIN_H
#define TENON_PYTHON_ORIGIN_H

#include "dlpack.h"

/** Who wants an array. It decides what becomes of a torch tensor that is more than its memory. */
typedef enum tn_py_caller {
    TN_PY_PROGRAM,      /**< It has to refuse the tensor. */
    TN_PY_PLAIN_OP,     /**< It can go through torch's operator. */
    TN_PY_TORCH_KERNEL, /**< It is that operator's kernel, beneath autograd and every mode. */
} tn_py_caller;

/** Where a call's operands came from, and so where its results go. Zeroed, it means NumPy. */
typedef struct tn_py_origin {
    const tn_dlpack_exchange *exchange; /**< Of the first operand that has one. */
    PyObject *producer; /**< Borrowed: the first operand with only `__dlpack__` to offer. */
    tn_device device;   /**< Of the first operand that is not on the CPU; else zero. */
    void *stream;       /**< That operand's, on which the call runs. */
    bool mixes_streams; /**< An operand has another stream, or one that is not known. */
    bool is_torch;      /**< An operand is torch's, or the caller is. */
    bool has_no_mode;   /**< torch has been found to be in its ordinary mode. */
    bool diverted;      /**< An import failed because torch's operator has to make the call. */
    tn_py_caller caller;
    /** The torch tensors imported with TN_PY_KEEP. Hold them all until the results are exported. */
    struct tn_py_loan *loans;
} tn_py_origin;

#endif
