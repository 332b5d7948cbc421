/* Copying between devices, and handing results to the caller, within a context's current call. */
#ifndef TENON_CALL_TRANSFER_H
#define TENON_CALL_TRANSFER_H

#include "call/context.h"

/** Copies between views of one dtype and shape that do not overlap. */
TN_NODISCARD tn_status tn_transfer(tn_context *context, const tn_view *to, const tn_view *from);

/** Makes a dense copy on `device`. */
TN_NODISCARD tn_status tn_transfer_new(tn_context *context, const tn_view *from, tn_device device,
                                       tn_tensor **out_tensor);

/** Reads a mutable attribute from elements on any device, into the context's scratch memory. */
TN_NODISCARD tn_status tn_transfer_attr(tn_context *context, const tn_param *param,
                                        const tn_view *view, tn_arg *out_attr);

/** Checks that the caller's tensor can take result `index`, of this type. */
TN_NODISCARD tn_status tn_destination_check(const tn_tensor *destination, const tn_view *type,
                                            int32_t index, tn_error *error);

/** Whether no output's span overlaps that of another, or of an input. It sorts them, and so spares
 * many tensors a comparison of each pair. Any may be NULL. False if it runs out of memory. */
bool tn_destinations_are_apart(tn_tensor *const *outputs, int32_t output_count,
                               tn_tensor *const *inputs, int32_t input_count);

/** Checks that no two of the caller's tensors share memory. Any of them may be NULL. */
TN_NODISCARD tn_status tn_destinations_check(tn_tensor *const *destinations, int32_t count,
                                             tn_error *error);

/** Whether a kernel could write straight into it, overlaps apart. */
bool tn_destination_is_plain(const tn_tensor *destination, tn_device device);

/** Copies result `index` to the caller's `*result`, or if that is NULL, to a new one on `device`.
 */
TN_NODISCARD tn_status tn_deliver(tn_context *context, const tn_view *value, tn_device device,
                                  int32_t index, tn_tensor **result);

#endif
