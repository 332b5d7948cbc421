#include "text/attributes.h"

#include "schema/attr.h"
#include "text/dense.h"
#include "text/elements.h"
#include "text/types.h"

#include <math.h>
#include <string.h>
#include <tenon/host/tensor.h>

/* A list as it is read. */
typedef struct list {
    tn_dtype dtype; /**< Of an `array<...>`; else TN_NO_DTYPE. */
    tn_arg *items;
    int32_t count;
} list;

tn_status tn_read_key(tn_reader *reader, const char **out_name)
{
    if (*tn_read_peek(reader) == '"') {
        TN_TRY(tn_read_string(reader, out_name));
    } else {
        tn_word word = tn_read_word(reader);
        if (word.length == 0)
            return tn_read_expected(reader, "the name of an attribute");
        *out_name = tn_arena_text(&reader->scratch, word.text, (size_t)word.length);
        if (!*out_name)
            return tn_error_memory(reader->error);
    }
    return tn_read_expect(reader, "=");
}

static tn_dtype implied_dtype(const tn_numeral *numeral, bool in_list)
{
    if (numeral->kind == TN_ARG_BOOL)
        return TN_BOOL;
    /* In a plain list, mlir-opt leaves the type off a double that it writes as its bits. It never
     * writes an integer in hexadecimal. */
    bool is_bits = in_list && numeral->is_hex && numeral->word.length == strlen("0x") + 16;
    return numeral->kind == TN_ARG_FLOAT || is_bits ? TN_F64 : TN_I64;
}

static tn_status read_number(tn_reader *reader, const list *within, tn_arg *out_value)
{
    tn_numeral numeral;
    TN_TRY(tn_read_numeral(reader, &numeral));
    tn_dtype dtype = implied_dtype(&numeral, within != NULL);
    if (within && within->dtype != TN_NO_DTYPE)
        dtype = within->dtype;
    else if (tn_read_accept(reader, ":"))
        TN_TRY(tn_read_dtype(reader, &dtype));
    double element;
    TN_TRY(tn_numeral_store(reader, &numeral, dtype, &element));
    *out_value = tn_element_read(dtype, &element);
    return TN_OK;
}

static tn_status read_string(tn_reader *reader, tn_arg *out_value)
{
    *out_value = tn_arg_str(NULL);
    return tn_read_string(reader, &out_value->s);
}

static tn_status read_item(tn_reader *reader, void *data)
{
    list *self = data;
    self->items = tn_arena_grow(&reader->scratch, self->items, (size_t)self->count, sizeof(tn_arg));
    if (!self->items)
        return tn_error_memory(reader->error);
    tn_arg *item = &self->items[self->count++];
    return *tn_read_peek(reader) == '"' ? read_string(reader, item)
                                        : read_number(reader, self, item);
}

static tn_status read_items(tn_reader *reader, tn_dtype dtype, const char *close, tn_arg *out_value)
{
    const char *start = tn_read_peek(reader);
    list self = {.dtype = dtype};
    TN_TRY(tn_read_list(reader, close, read_item, &self));
    return tn_read_check(
        reader, start,
        tn_attr_list(self.items, self.count, &reader->scratch, out_value, reader->error));
}

static tn_status read_array(tn_reader *reader, tn_arg *out_value)
{
    tn_dtype dtype;
    TN_TRY(tn_read_expect(reader, "<"));
    TN_TRY(tn_read_dtype(reader, &dtype));
    if (*tn_read_peek(reader) != '>')
        TN_TRY(tn_read_expect(reader, ":"));
    return read_items(reader, dtype, ">", out_value);
}

tn_status tn_read_attribute(tn_reader *reader, tn_arg *out_value)
{
    const char *start = tn_read_peek(reader);
    if (*start == '"')
        return read_string(reader, out_value);
    if (tn_read_has_numeral(reader))
        return read_number(reader, NULL, out_value);
    if (tn_read_accept(reader, "["))
        return read_items(reader, TN_NO_DTYPE, "]", out_value);
    if (tn_read_accept(reader, "array"))
        return read_array(reader, out_value);
    if (tn_read_accept(reader, "dense")) {
        *out_value = tn_arg_tensor(NULL);
        return tn_read_dense(reader, &out_value->tensor);
    }
    *out_value = tn_arg_dtype(TN_NO_DTYPE);
    if (tn_read_dtype(reader, &out_value->dtype) == TN_OK)
        return TN_OK;
    reader->at = start;
    return tn_read_expected(reader,
                            "a number, true, false, a string, a list, a dtype or dense<...>");
}

bool tn_arg_is_literal(const tn_arg *arg)
{
    if (arg->kind == TN_ARG_REGION)
        return false;
    if (arg->kind == TN_ARG_DEVICE)
        return arg->device.type != 0;
    if (arg->kind == TN_ARG_DTYPE)
        return arg->dtype != TN_NO_DTYPE;
    return arg->kind != TN_ARG_NONE && arg->kind != TN_ARG_VALUE && arg->kind != TN_ARG_VALUES;
}

void tn_write_string(tn_buffer *out, const char *text)
{
    tn_buffer_puts(out, "\"");
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || *text == '\n')
            tn_buffer_append(out, (char[]){'\\', (char)(*text == '\n' ? 'n' : *text)}, 2);
        else if (*text >= ' ' && *text <= '~')
            tn_buffer_append(out, text, 1);
        else
            tn_buffer_printf(out, "\\%02X", (unsigned char)*text);
    }
    tn_buffer_puts(out, "\"");
}

/* Floats go in an `array`, since mlir-opt cannot read back every plain list of them. */
static void write_list(tn_buffer *out, const tn_arg *items)
{
    bool is_array = items->kind == TN_ARG_FLOATS && items->count > 0;
    tn_buffer_puts(out, is_array ? "array<f64: " : "[");
    for (int32_t i = 0; i < items->count; i++) {
        tn_buffer_puts(out, i > 0 ? ", " : "");
        if (items->kind == TN_ARG_STRS)
            tn_write_string(out, items->strs[i]);
        else if (items->kind == TN_ARG_FLOATS)
            tn_write_element(out, TN_F64, &items->floats[i]);
        else
            tn_write_element(out, items->kind == TN_ARG_BOOLS ? TN_BOOL : TN_I64, &items->ints[i]);
    }
    tn_buffer_puts(out, is_array ? ">" : "]");
}

void tn_write_attribute(tn_buffer *out, tn_runtime *runtime, const tn_arg *literal)
{
    switch (literal->kind) {
    case TN_ARG_BOOL:
    case TN_ARG_INT:
        tn_write_element(out, literal->kind == TN_ARG_BOOL ? TN_BOOL : TN_I64, &literal->i);
        break;
    case TN_ARG_FLOAT:
        tn_write_element(out, TN_F64, &literal->f);
        tn_buffer_puts(out, isfinite(literal->f) ? "" : " : f64");
        break;
    case TN_ARG_COMPLEX:
        tn_write_dense(out, &(tn_view){.data = (void *)literal->z, .dtype = TN_C128});
        break;
    case TN_ARG_STR:
        tn_write_string(out, literal->s);
        break;
    case TN_ARG_DTYPE:
        tn_write_dtype(out, literal->dtype);
        break;
    case TN_ARG_DEVICE:
        tn_write_device(out, runtime, literal->device);
        break;
    case TN_ARG_TENSOR:
        tn_write_dense(out, tn_tensor_view(literal->tensor));
        break;
    default:
        write_list(out, literal);
    }
}
