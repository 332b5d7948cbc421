/* Attributes as Python objects, for schemas' defaults and for the arguments of Python ops. */
#ifndef TENON_PYTHON_ATTRIBUTES_H
#define TENON_PYTHON_ATTRIBUTES_H

#include "common.h"

/** An attribute as a Python object; None for one that is absent or not yet known. */
PyObject *tn_py_attribute_object(const tn_arg *arg);

#endif
