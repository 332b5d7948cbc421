/* Letting Ctrl-C stop a long call. */
#ifndef TENON_PYTHON_INTERRUPTS_H
#define TENON_PYTHON_INTERRUPTS_H

#include "common.h"

/** Makes SIGINT cancel `context`, and says whether it did. It does so on the main thread, while
 * SIGINT would raise KeyboardInterrupt and no outer call has asked already. It sets no exception.
 */
bool tn_py_interrupts_begin(tn_context *context);

/** Ends a begin that returned true, and says whether the context was cancelled. Needs no GIL. */
bool tn_py_interrupts_end(void);

#endif
