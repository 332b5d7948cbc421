/* Tenon's dtypes as NumPy's, and back. */
#ifndef TENON_PYTHON_DTYPES_H
#define TENON_PYTHON_DTYPES_H

#include "numpy_api.h"

/** Fetches NumPy's C API, before anything uses it. */
bool tn_py_import_numpy(void);

/** Tenon's dtype for NumPy's, whatever its byte order; TN_NO_DTYPE, and no exception, if none. */
tn_dtype tn_py_dtype_of(const PyArray_Descr *descr);

/** A new reference to NumPy's dtype. bf16 has one only where ml_dtypes is installed. */
PyArray_Descr *tn_py_descr(tn_dtype dtype);
bool tn_py_numpy_has_bf16(void);

/** What users see as a dtype: NumPy's, or the str "bfloat16" where it has none. */
PyObject *tn_py_dtype_object(tn_dtype dtype);

/** Reads a name, or a dtype or scalar type of NumPy, torch or JAX. TN_NO_DTYPE on failure. */
tn_dtype tn_py_read_dtype(PyObject *object);

#endif
