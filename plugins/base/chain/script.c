#include "script.h"

#include <stdlib.h>
#include <tenon/strides.h>

enum {
    TILE_BYTES = 4096,
    PAGE = 4096,
    /** Loads from one buffer would wait for stores to the same offset in another page. This also
     * takes what packing a triangle overruns. */
    STAGGER = 576,
};

/* Merges the axes wherever all the inputs allow it, and leaves at least one to cut. */
static void list_axes(chain_script *script, const tn_call *call)
{
    const tn_view *out = &call->outputs[0];
    script->axes[0].size = 1;
    script->rank = 1;
    for (int32_t back = out->rank; back > 0; back--) {
        chain_axis axis = {.size = out->shape[out->rank - back]};
        for (int32_t i = 0; i < call->input_count; i++) {
            const tn_view *input = &call->inputs[i];
            if (back <= input->rank && input->shape[input->rank - back] != 1)
                axis.strides[i] = input->strides[input->rank - back];
        }
        const chain_axis *last = &script->axes[script->rank - 1];
        bool in_batch = script->order == 0 || back > 2;
        if (in_batch && axis.size == 1)
            continue;
        if (in_batch && (last->size == 1 || tn_axis_continues(last, &axis, sizeof axis))) {
            axis.size *= last->size;
            script->rank--;
        }
        script->axes[script->rank++] = axis;
    }
}

static void cut_tiles(chain_script *script, int64_t size)
{
    int64_t capacity = TILE_BYTES / size;
    int64_t n = script->order;
    script->cut = script->rank - (n > 0 ? 3 : 1);
    script->inner_count = n > 0 ? n * n : 1;
    while (n == 0 && script->cut > 0 &&
           script->inner_count * script->axes[script->cut].size <= capacity)
        script->inner_count *= script->axes[script->cut--].size;
    script->held_count = n > 0 ? n * (n + 1) / 2 : script->inner_count;

    int64_t extent = script->axes[script->cut].size;
    script->length = base_max(1, base_min(capacity / script->held_count, extent));
    script->tiles_per_axis = base_parts(extent, script->length);
    script->tile_count = script->tiles_per_axis;
    for (int32_t axis = 0; axis < script->cut; axis++)
        script->tile_count *= script->axes[axis].size;

    int64_t bytes = script->length * script->held_count * size;
    script->buffer_bytes = base_parts(bytes, PAGE) * PAGE + STAGGER;
}

static chain_access choose_access(const chain_script *script, int32_t input)
{
    bool dense = script->order == 0;
    bool varies_inside = false;
    bool varies_outside = false;
    int64_t expected = 1;
    for (int32_t axis = script->rank - 1; axis >= 0; axis--) {
        int64_t stride = script->axes[axis].strides[input];
        *(axis > script->cut ? &varies_inside : &varies_outside) |= stride != 0;
        dense = dense && (axis < script->cut || stride == expected);
        expected *= script->axes[axis].size;
    }
    if (dense)
        return CHAIN_IN_PLACE;
    if (varies_outside)
        return CHAIN_GATHERED;
    return varies_inside ? CHAIN_SHARED : CHAIN_NUMBER;
}

tn_status chain_prepare(tn_call *call)
{
    const tn_view *out = &call->outputs[0];
    chain_script *script = calloc(1, sizeof *script + (size_t)(out->rank + 1) * sizeof(chain_axis));
    if (!script)
        return TN_OUT_OF_MEMORY;
    script->order = call->attrs[CHAIN_LOWER].i ? out->shape[out->rank - 1] : 0;
    list_axes(script, call);
    cut_tiles(script, tn_dtype_size(out->dtype));
    for (int32_t i = 0; i < call->input_count; i++)
        script->access[i] = choose_access(script, i);
    chain_write_steps(script, call);
    call->prepared = script;
    return TN_OK;
}
