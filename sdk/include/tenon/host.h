/* The header that a program includes to use Tenon. Link with libtenon.
 *
 * A function that can fail returns a status and fills `error`. What it creates comes back through
 * an `out_` parameter, which is NULL on failure, and is the caller's to release. Accessors lend.
 * Releasing NULL does nothing. Contexts, programs, plans and device tensors keep their runtime
 * alive, so things may be released in any order. */
#ifndef TENON_HOST_H
#define TENON_HOST_H

#include <tenon/dtype.h>
#include <tenon/host/bound.h>
#include <tenon/host/context.h>
#include <tenon/host/plan.h>
#include <tenon/host/program.h>
#include <tenon/host/registry.h>
#include <tenon/host/repeat.h>
#include <tenon/host/runtime.h>
#include <tenon/host/tensor.h>
#include <tenon/host/trace.h>
#include <tenon/sized.h>

#endif
