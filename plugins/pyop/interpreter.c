/* Finding the process's CPython, or starting one.
 *
 * Linking libpython would map a second interpreter into a `python` that was linked statically, and
 * would tie the plugin to one version. So each function is looked up in whichever is there. */
#include "interpreter.h"

#include "probe.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cpython python;
static bool ready;

/* Gives the name of a function that is missing, or NULL. */
static const char *find_functions(void)
{
    const char *missing = NULL;
#define FIND(result, name, parameters)                                                             \
    *(void **)&python.name = dlsym(RTLD_DEFAULT, #name);                                           \
    missing = python.name ? missing : #name;
    EACH_CPYTHON_FUNCTION(FIND)
#undef FIND
    return missing;
}

/* Even when told to leave signals alone, Python replaces SIGINT's default action on the first
 * import of its signal module, which `subprocess` and many others make. So we make it, and undo
 * that. */
static void restore_default_interrupt(void)
{
    cpython_object *module = python.PyImport_ImportModule("_signal");
    if (module)
        python.Py_DecRef(python.PyObject_CallMethod(module, "signal", "ii", SIGINT, 0));
    python.Py_DecRef(module);
    python.PyErr_Clear();
}

/* Python finds its library and its virtual environment from the program's name. */
static tn_status initialize(tn_registrar *registrar, const char *executable)
{
    /* Starting sets the locale, which is the host's to choose. UTF-8 mode does without it, and
     * must be on before the name is decoded. */
    int *utf8_mode = dlsym(RTLD_DEFAULT, "Py_UTF8Mode");
    if (utf8_mode)
        *utf8_mode = 1;
    wchar_t *name = python.Py_DecodeLocale(executable, NULL);
    char *locale = strdup(setlocale(LC_CTYPE, NULL));
    if (!name || !locale) {
        free(locale);
        return tn_refuse(registrar, "out of memory");
    }

    struct sigaction interrupt;
    sigaction(SIGINT, NULL, &interrupt);
    python.Py_SetProgramName(name);
    python.Py_InitializeEx(0);
    if (interrupt.sa_handler == SIG_DFL)
        restore_default_interrupt();
    (void)setlocale(LC_CTYPE, locale);
    free(locale);

    python.PyEval_SaveThread();
    python.started = true;
    return TN_OK;
}

static tn_status start(tn_registrar *registrar, const tn_option *option)
{
    python_facts facts;
    if (probe_python(registrar, option, &facts) != TN_OK)
        return TN_PLUGIN_ERROR;

    /* Extensions such as NumPy's expect CPython's symbols to be global. */
    if (!python.Py_IsInitialized && !dlopen(facts.library, RTLD_NOW | RTLD_GLOBAL))
        return tn_refuse(registrar, "cannot embed %s, which needs a shared libpython: %s",
                         facts.executable, dlerror());
    const char *missing = find_functions();
    if (missing)
        return tn_refuse(registrar, "cannot embed %s: it lacks %s", facts.executable, missing);
    if (strncmp(python.Py_GetVersion(), facts.version, strlen(facts.version)) != 0)
        return tn_refuse(registrar, "cannot embed %s: this process holds Python %.6s already",
                         facts.executable, python.Py_GetVersion());
    return initialize(registrar, facts.executable);
}

const cpython *cpython_get(tn_registrar *registrar, const tn_option *option)
{
    pthread_mutex_lock(&lock);
    if (!ready)
        ready =
            (!find_functions() && python.Py_IsInitialized()) || start(registrar, option) == TN_OK;
    const cpython *found = ready ? &python : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}
