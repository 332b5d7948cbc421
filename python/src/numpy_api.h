/* NumPy's C API, set up for an extension of several files. dtypes.c imports the table. */
#ifndef TENON_PYTHON_NUMPY_API_H
#define TENON_PYTHON_NUMPY_API_H

#include "common.h"

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL tn_py_numpy_api
#ifndef TN_PY_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#endif
