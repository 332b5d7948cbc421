/* What only torch's tensors need: telling when one is more than its memory, and sharing that memory
 * by torch's rules. Nothing is built against torch; tenon._torch_tensors says what there is to know
 * of it, once the first of its tensors arrives. */
#ifndef TENON_PYTHON_TORCH_H
#define TENON_PYTHON_TORCH_H

#include "origin.h"
#include "window.h"

/** Whether `object` is a tensor of torch's: 1, 0, or -1 with an exception. Only after a 1 may it be
 * given to the functions below. */
int tn_py_torch_recognize(PyObject *object);

/** Readies what an origin that `is_torch` needs, for a caller that may have no tensor. */
bool tn_py_torch_prepare(void);

/** Borrows the view of a CPU tensor, if the origin's caller may use its memory and ignore all else.
 * It is quick, and so may miss such a tensor. It sets no exception. */
bool tn_py_torch_peek(PyObject *object, tn_view *out_view, tn_py_origin *origin);

/** Gives the tensor, or a copy of it whose memory holds its values. If the call has to go through
 * torch's operator, it sets `origin->diverted`, and gives NULL with no exception. */
PyObject *tn_py_torch_admit(PyObject *object, bool written, tn_py_origin *origin);

/** Makes a tensor of `view`, the memory of `object`, which then lasts as long as that tensor, even
 * if `object` is given other storage. Unless it `is_copy` of the caller's, it joins the origin's
 * loans, and must outlive the export of the results. */
tn_tensor *tn_py_torch_borrow(PyObject *object, bool is_copy, const tn_view *view,
                              tn_py_origin *origin);

/** Ends a call, once it has released its operands. The storage of one that something still holds
 * can no longer be resized, which would free it. Takes and gives the call's result, or NULL. */
PyObject *tn_py_torch_end_loans(tn_py_origin *origin, PyObject *returned);

/** If `view` lies in a loan, and torch can express it, sets `*out_window` and lends the lender.
 * It sets no exception. */
PyObject *tn_py_torch_find_window(const tn_view *view, const tn_py_origin *origin,
                                  tn_py_window *out_window);

/** What a window that is used often keeps in `tuples`. */
PyObject *tn_py_torch_tuples(const tn_py_window *window);

/** Has torch make that view, so that it shares the lender's storage and version counter. */
PyObject *tn_py_torch_view(const tn_py_window *window, PyObject *lender);

/** Says that the tensor is about to be written to, so that a backward pass that has saved it fails
 * and does not use the new values. */
bool tn_py_torch_note_write(PyObject *object);

/** What `torch.set_num_threads` has chosen. */
int32_t tn_py_torch_threads(void);

#endif
