/* A constant has four forms: nested lists, one element that fills it, its bytes as a hexadecimal
 * string (with a bit for each bool), and nothing at all if it is empty. */
#include "text/dense.h"

#include "tensor/tensor.h"
#include "text/elements.h"
#include "text/types.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_LISTED = 100,
    MOST_CONSTANT_GIB = 1, /* A few bytes of text can ask for any amount of memory. */
};

static tn_status create_tensor(tn_reader *reader, const char *where, const tn_view *type,
                               tn_tensor **out_tensor)
{
    if (type->dtype == TN_NO_DTYPE)
        return tn_read_fail(reader, where, "a constant must be a tensor");
    double bytes = (double)tn_dtype_size(type->dtype);
    for (int32_t axis = 0; axis < type->rank; axis++) {
        if (type->shape[axis] == TN_UNKNOWN_DIM)
            return tn_read_fail(reader, where, "a constant's dimensions must be known");
        bytes = type->shape[axis] == 0 ? 0 : bytes * (double)type->shape[axis];
    }
    if ((double)reader->constant_bytes + bytes > MOST_CONSTANT_GIB * 0x1p30)
        return tn_read_fail(reader, where,
                            "the constants pass the limit of %d GiB; make this one an input",
                            MOST_CONSTANT_GIB);
    reader->constant_bytes += (int64_t)bytes;

    tn_tensor **tensors =
        tn_arena_grow(&reader->scratch, reader->tensors, reader->tensor_count, sizeof(tn_tensor *));
    if (!tensors)
        return tn_error_memory(reader->error);
    reader->tensors = tensors;
    TN_TRY(tn_read_check(
        reader, where,
        tn_tensor_create(NULL, type->dtype, type->rank, type->shape, out_tensor, reader->error)));
    tensors[reader->tensor_count++] = *out_tensor;
    return TN_OK;
}

static void repeat_first(const tn_view *view)
{
    size_t filled = (size_t)tn_dtype_size(view->dtype);
    size_t total = filled * (size_t)tn_view_count(view);
    for (char *bytes = view->data; filled < total; filled *= 2)
        memcpy(bytes + filled, bytes, filled < total - filled ? filled : total - filled);
}

static tn_status read_splat(tn_reader *reader, const tn_view *view)
{
    double element[2];
    TN_TRY(tn_read_element(reader, view->dtype, element));
    if (tn_view_count(view) > 0)
        memcpy(view->data, element, (size_t)tn_dtype_size(view->dtype));
    repeat_first(view);
    return TN_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): the rank bounds the depth. */
static tn_status read_nested(tn_reader *reader, const tn_view *view, int32_t axis, char **cursor)
{
    if (axis == view->rank) {
        TN_TRY(tn_read_element(reader, view->dtype, *cursor));
        *cursor += tn_dtype_size(view->dtype);
        return TN_OK;
    }
    const char *start = tn_read_peek(reader);
    TN_TRY(tn_read_expect(reader, "["));
    int64_t count = 0;
    for (; count < view->shape[axis] && *tn_read_peek(reader) != ']'; count++) {
        if (count > 0)
            TN_TRY(tn_read_expect(reader, ","));
        TN_TRY(read_nested(reader, view, axis + 1, cursor));
    }
    if (count < view->shape[axis] || !tn_read_accept(reader, "]"))
        return tn_read_fail(reader, start,
                            "this list must have %" PRId64 " items, as its type says",
                            view->shape[axis]);
    return TN_OK;
}

static tn_status read_bytes(tn_reader *reader, const tn_view *view)
{
    const char *start = reader->at;
    const char *digits = start + strlen("\"0x");
    int64_t length = 0;
    bool has_prefix = strncmp(start, "\"0x", 3) == 0;
    while (has_prefix && tn_hex_byte(digits + 2 * length) >= 0)
        length++;
    if (!has_prefix || digits[2 * length] != '"')
        return tn_read_fail(reader, start, "expected \"0x\" and pairs of hexadecimal digits");
    reader->at = digits + 2 * length + 1;

    bool packed = view->dtype == TN_BOOL;
    int64_t size = tn_dtype_size(view->dtype);
    int64_t bytes = tn_view_count(view) * size;
    int64_t expected = packed ? (bytes + 7) / 8 : bytes;
    bool splat = bytes > 0 && length == size && (!packed || tn_hex_byte(digits) % 0xFF == 0);
    if (!splat && length != expected)
        return tn_read_fail(reader, start,
                            "its type needs %" PRId64 " bytes, but this has %" PRId64, expected,
                            length);
    uint8_t *data = view->data;
    for (uint64_t i = 0; i < (uint64_t)(splat ? size : bytes); i++) {
        unsigned byte = (unsigned)tn_hex_byte(digits + 2 * (packed ? i / 8 : i));
        data[i] = (uint8_t)(packed ? (byte >> (i % 8)) & 1U : byte);
    }
    if (splat)
        repeat_first(view);
    return TN_OK;
}

static tn_status read_elements(tn_reader *reader, const tn_view *view)
{
    char first = *tn_read_peek(reader);
    char *cursor = view->data;
    if (first == '>' && tn_view_count(view) == 0)
        return TN_OK;
    if (first == '"')
        return read_bytes(reader, view);
    return first == '[' ? read_nested(reader, view, 0, &cursor) : read_splat(reader, view);
}

tn_status tn_read_dense(tn_reader *reader, tn_tensor **out_tensor)
{
    /* The type comes after the elements, but is needed to read them. */
    TN_TRY(tn_read_expect(reader, "<"));
    const char *elements = reader->at;
    TN_TRY(tn_read_skip(reader, '>'));
    TN_TRY(tn_read_expect(reader, ":"));
    const char *type_start = tn_read_peek(reader);
    tn_view type;
    TN_TRY(tn_read_type(reader, &type));
    TN_TRY(create_tensor(reader, type_start, &type, out_tensor));

    const char *end = reader->at;
    reader->at = elements;
    TN_TRY(read_elements(reader, tn_tensor_view(*out_tensor)));
    TN_TRY(tn_read_expect(reader, ">"));
    reader->at = end;
    /* Nothing else can reach it, so the program need not make a copy. */
    (*out_tensor)->flags = TN_TENSOR_FROZEN | TN_TENSOR_READ_ONLY;
    return TN_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): the rank bounds the depth. */
static void write_nested(tn_buffer *out, const tn_view *view, int32_t axis, const char **cursor)
{
    if (axis == view->rank) {
        tn_write_element(out, view->dtype, *cursor);
        *cursor += tn_dtype_size(view->dtype);
        return;
    }
    tn_buffer_puts(out, "[");
    for (int64_t i = 0; i < view->shape[axis]; i++) {
        tn_buffer_puts(out, i > 0 ? ", " : "");
        write_nested(out, view, axis + 1, cursor);
    }
    tn_buffer_puts(out, "]");
}

static void write_bytes(tn_buffer *out, const uint8_t *bytes, size_t length)
{
    static const char digits[] = "0123456789ABCDEF";
    tn_buffer_puts(out, "\"0x");
    while (length > 0) {
        char chunk[1024];
        size_t used = 0;
        for (; length > 0 && used < sizeof chunk; length--, bytes++) {
            chunk[used++] = digits[*bytes / 16];
            chunk[used++] = digits[*bytes % 16];
        }
        tn_buffer_append(out, chunk, used);
    }
    tn_buffer_puts(out, "\"");
}

static void write_elements(tn_buffer *out, const tn_view *view)
{
    size_t count = (size_t)tn_view_count(view);
    size_t size = (size_t)tn_dtype_size(view->dtype);
    const char *cursor = view->data;
    if (count == 0)
        return;
    if (memcmp(cursor, cursor + size, (count - 1) * size) == 0)
        tn_write_element(out, view->dtype, cursor);
    else if (count <= MOST_LISTED || view->dtype == TN_BOOL)
        write_nested(out, view, 0, &cursor);
    else
        write_bytes(out, view->data, count * size);
}

void tn_write_dense(tn_buffer *out, const tn_view *view)
{
    tn_buffer_puts(out, "dense<");
    write_elements(out, view);
    tn_buffer_puts(out, "> : ");
    tn_write_type(out, view, NULL);
}
