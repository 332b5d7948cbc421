/* The module `tenon._core`: its start, and that of its runtime. */
#include "common.h"

#include "dtypes.h"
#include "static_op_function.h"

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    if (tn_py_runtime)
        Py_RETURN_NONE;

    tn_runtime *runtime = NULL;
    tn_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tn_status status = tn_runtime_create(NULL, &runtime, &error);
    PyEval_RestoreThread(thread);
    if (status != TN_OK)
        return tn_py_raise(&error);

    /* If the config file named Python modules, the package has joined this runtime already. */
    tn_runtime_release(tn_py_runtime);
    tn_py_runtime = runtime;
    Py_RETURN_NONE;
}

static PyObject *runtime(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused))
{
    return PyCapsule_New(tn_py_runtime, "tn_runtime", NULL);
}

static PyObject *load_with(tn_status (*load)(tn_runtime *, const char *, tn_error *),
                           PyObject *path)
{
    PyObject *encoded = NULL;
    if (!PyUnicode_FSConverter(path, &encoded))
        return NULL;

    tn_error error;
    PyThreadState *thread = PyEval_SaveThread();
    tn_status status = load(tn_py_runtime, PyBytes_AS_STRING(encoded), &error);
    PyEval_RestoreThread(thread);
    Py_DECREF(encoded);
    return status == TN_OK ? Py_NewRef(Py_None) : tn_py_raise(&error);
}

static PyObject *load_plugin(PyObject *Py_UNUSED(module), PyObject *path)
{
    return load_with(tn_runtime_load, path);
}

static PyObject *load_config(PyObject *Py_UNUSED(module), PyObject *path)
{
    return load_with(tn_runtime_load_config, path);
}

/* The generated functions get a module of their own, because their names are the ops'. */
static bool add_generated_functions(void)
{
    static PyModuleDef definition = {
        .m_base = PyModuleDef_HEAD_INIT,
        .m_name = "tenon._functions",
        .m_doc = "A function for each bundled op.",
        .m_size = -1,
        .m_methods = tn_static_op_functions,
    };
    PyObject *functions = PyModule_Create(&definition);
    bool added = functions &&
                 PyDict_SetItemString(PyImport_GetModuleDict(), definition.m_name, functions) == 0;
    Py_XDECREF(functions);
    return added;
}

PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void)
{
    static PyMethodDef functions[] = {
        {"start", start, METH_NOARGS, "Creates the runtime, unless the package has joined one."},
        {"runtime", runtime, METH_NOARGS, "The runtime, for the package's other extension."},
        {"load_plugin", load_plugin, METH_O, NULL},
        {"load_config", load_config, METH_O, NULL},
        {0},
    };
    static PyModuleDef definition = {
        .m_base = PyModuleDef_HEAD_INIT,
        .m_name = "tenon._core",
        .m_doc = "The C half of the package.",
        .m_size = -1,
        .m_methods = functions,
    };

    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "version", tn_version()) == 0 &&
        tn_py_import_numpy() && tn_py_add_arrays(module) && tn_py_add_tensor(module) &&
        tn_py_add_variables(module) && tn_py_add_settings(module) && tn_py_add_interrupts(module) &&
        tn_py_add_op(module) && tn_py_add_registry(module) && tn_py_add_program(module) &&
        tn_py_add_executable(module) && tn_py_add_signatures(module) && tn_py_add_replay(module) &&
        tn_py_add_python_operator(module) && add_generated_functions())
        return module;
    Py_XDECREF(module);
    return NULL;
}
