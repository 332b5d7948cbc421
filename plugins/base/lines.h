/* The lines of a dense tensor along one axis, and blocks of them that a loop takes together. */
#ifndef TENON_BASE_LINES_H
#define TENON_BASE_LINES_H

#include "base.h"

/** A tensor as [outer, length, inner]. Lines are numbered as the elements of [outer, inner]. */
typedef struct base_lines {
    int64_t outer;
    int64_t length;
    int64_t inner;
} base_lines;

/** `axis` has been checked, and may count from the end. */
static inline base_lines base_lines_of(const tn_view *x, int64_t axis)
{
    int32_t index = base_axis_index(axis, x->rank);
    return (base_lines){base_size_product(x->shape, 0, index), x->shape[index],
                        base_size_product(x->shape, index + 1, x->rank)};
}

/** Lines that follow each other in memory, or else lie side by side. */
typedef struct base_block {
    int64_t line;     /**< The first. */
    int64_t offset;   /**< Of its first element. */
    base_plane plane; /**< Has a row for each line, and no data. */
} base_block;

/** The lines in a whole block. Long lines that follow each other go one by one. */
static inline int64_t base_block_lines(const base_lines *lines)
{
    if (lines->inner > 1)
        return base_min(lines->inner, LINE_BLOCK);
    return base_parts(INT64_C(16) * LINE_BLOCK, lines->length);
}

static inline int64_t base_block_count(const base_lines *lines)
{
    if (lines->inner > 1)
        return lines->outer * base_parts(lines->inner, LINE_BLOCK);
    return base_parts(lines->outer, base_block_lines(lines));
}

static inline base_block base_block_get(const base_lines *lines, int64_t index)
{
    int64_t most = base_block_lines(lines);
    if (lines->inner == 1) {
        int64_t line = index * most;
        int64_t count = base_min(most, lines->outer - line);
        return (base_block){
            line, line * lines->length, {NULL, count, lines->length, lines->length, 1}};
    }
    int64_t per_outer = base_parts(lines->inner, LINE_BLOCK);
    int64_t outer = index / per_outer;
    int64_t first = index % per_outer * LINE_BLOCK;
    return (base_block){
        outer * lines->inner + first,
        outer * lines->length * lines->inner + first,
        {NULL, base_min(most, lines->inner - first), lines->length, 1, lines->inner}};
}

/** How much of a block's length is worth a thread, or a poll, when an element has `size` bytes. */
static inline int64_t base_block_stretch(const base_lines *lines, int64_t size)
{
    return base_parts(GRAIN_BYTES / size, base_block_lines(lines));
}

/** Infermeta for an op whose result has the shape of its first operand, and whose first attribute
 * is an axis. */
static inline tn_status base_infer_along(tn_call *call, tn_dtype dtype)
{
    const tn_view *x = &call->inputs[0];
    int64_t axis = call->attrs[0].i;
    if (base_resolve_axis(call, &axis, x->rank))
        return TN_INVALID;
    return tn_set_result(call, 0, dtype, x->rank, x->shape);
}

/** Gives a trial three axes, and picks one of them for the parameter after the operand. */
static inline tn_status base_sample_along(tn_sample *sample)
{
    if (!SAMPLE_OPERAND(sample, 0, base_sample_size(sample, 0, 40), 3,
                        base_sample_size(sample, 1, 40)))
        return TN_OUT_OF_MEMORY;
    return sample->set_attr(sample, 1, tn_arg_int(base_sample_size(sample, 2, 3) - 2));
}

#endif
