/* The host's side of a tn_call: the services that a plugin's callback may use. */
#ifndef TENON_CALL_FRAME_H
#define TENON_CALL_FRAME_H

#include "call/signature.h"

#include <stdatomic.h>
#include <tenon/call.h>

typedef enum tn_phase {
    TN_INFERRING,
    TN_PREPARING, /**< In `supports`, `prepare` or `view`. */
    TN_RUNNING,   /**< The frame is then the start of a tn_binding. */
} tn_phase;

typedef struct tn_frame {
    tn_call call;
    tn_context *context; /**< While running. */
    tn_error *error;
    bool failed;      /**< It has written `error`. */
    atomic_flag lock; /**< Guards a failure, as tasks may fail at once. */
    tn_phase phase;
    int64_t first_item; /**< Of the part of the batch that the kernel is given. */
    int64_t failed_item;
    tn_signature *signature;
} tn_frame;

/** Sets up a frame that shows the signature's own inputs and results. */
void tn_frame_init(tn_frame *frame, tn_signature *signature, tn_phase phase, tn_error *error);

/** Makes sure that a failure of the callback called `who` has a message, and returns `status`. */
tn_status tn_frame_outcome(tn_frame *frame, tn_status status, const char *who);

#endif
