/* The grammar of schemas.
 *
 *     schema  = name "(" [params] [";" params] ")" "->" results ["where" limit {"," limit}]
 *     params  = param {"," param}
 *     param   = type word ["=" literal]
 *     results = result | "(" [result {"," result}] ")"
 *     result  = type [word]
 *     type    = (attribute ["[]"] | element ["[" dims "]"]) ["?" | "!" | "*"]
 *     element = dtype | variable | "real(" variable ")" | "Tensor"
 *     dims    = ["..."] {"," (integer | word ["<=" word])}
 *     limit   = variable "in" "(" dtypes [";" dtypes] ")"
 *     dtypes  = dtype {"," dtype}
 */
#include "schema/schema.h"

#include "schema/attr.h"
#include "schema/literal.h"
#include "support/error.h"

#include <stdio.h>
#include <tenon/dtype.h>

typedef struct list {
    void *items[TN_MAX_PARAMS];
    int32_t count;
} list;

typedef struct parser {
    tn_scanner scanner;
    tn_runtime *runtime;
    tn_arena *arena;
    tn_error *error;
    tn_op *op;
    bool in_results;
    list params;
    list results;
    list variables;
    list dims;
} parser;

/* Appends a zeroed struct that starts with its size. */
static tn_status append(parser *p, list *to, uint32_t size, const char *what)
{
    if (to->count == TN_MAX_PARAMS)
        return tn_error_set(p->error, TN_INVALID, "it has more than %d %s", TN_MAX_PARAMS, what);
    uint32_t *item = tn_arena_alloc(p->arena, 1, size);
    if (!item)
        return tn_error_memory(p->error);
    *item = size;
    to->items[to->count++] = item;
    return TN_OK;
}

static void *last(const list *of)
{
    return of->items[of->count - 1];
}

/* Copies what has been read since `start`. */
static tn_status text_since(parser *p, const char *start, const char **out_text)
{
    size_t length = (size_t)(p->scanner.at - start);
    while (length > 0 && strchr(" \t\r\n", start[length - 1]))
        length--;
    *out_text = tn_arena_text(p->arena, start, length);
    return *out_text ? TN_OK : tn_error_memory(p->error);
}

static tn_status own_name(parser *p, tn_word word, const char **out_name)
{
    if (word.length > TN_MAX_NAME)
        return tn_error_set(p->error, TN_INVALID, "the name '%.32s...' is over %d bytes long",
                            word.text, TN_MAX_NAME);
    *out_name = tn_arena_text(p->arena, word.text, (size_t)word.length);
    return *out_name ? TN_OK : tn_error_memory(p->error);
}

static tn_status expected_at(parser *p, tn_word word, const char *what)
{
    p->scanner.at = word.text;
    return tn_scan_expected(&p->scanner, what);
}

static int32_t find_dim(const parser *p, tn_word word)
{
    int32_t index = p->dims.count - 1;
    while (index >= 0 && !tn_word_is(word, ((tn_dim *)p->dims.items[index])->name))
        index--;
    return index;
}

static int32_t find_variable(const parser *p, tn_word word)
{
    int32_t index = p->variables.count - 1;
    while (index >= 0 && !tn_word_is(word, ((tn_variable *)p->variables.items[index])->name))
        index--;
    return index;
}

static tn_status parse_named_dim(parser *p, tn_word word, int64_t *out_dim)
{
    int32_t index = find_dim(p, word);
    if (index >= 0) {
        *out_dim = ~(int64_t)index;
        return TN_OK;
    }
    int32_t bound = -1;
    if (p->in_results && tn_scan_accept(&p->scanner, "<=")) {
        tn_word limit = tn_scan_word(&p->scanner);
        bound = find_dim(p, limit);
        if (bound < 0 || ((tn_dim *)p->dims.items[bound])->bound >= 0)
            return expected_at(p, limit, "a dimension of an operand");
    }
    *out_dim = ~(int64_t)p->dims.count;
    TN_TRY(append(p, &p->dims, sizeof(tn_dim), "named dimensions"));
    tn_dim *dim = last(&p->dims);
    dim->bound = bound;
    return own_name(p, word, &dim->name);
}

static tn_status parse_dim(parser *p, int64_t *out_dim)
{
    tn_word word = tn_scan_word(&p->scanner);
    if (word.length > 0)
        return parse_named_dim(p, word, out_dim);
    tn_arg size;
    if (tn_scan_number(&p->scanner, &size) != TN_OK || size.kind != TN_ARG_INT || size.i < 0)
        return expected_at(p, word, "a size or a dimension's name");
    *out_dim = size.i;
    return TN_OK;
}

static tn_status parse_shape(parser *p, tn_param *param)
{
    int64_t dims[TN_MAX_RANK];
    param->flags |= TN_PARAM_SHAPED;
    bool more = tn_scan_peek(&p->scanner) != ']';
    if (tn_scan_accept(&p->scanner, "...")) {
        param->flags |= TN_PARAM_BATCHED;
        more = tn_scan_accept(&p->scanner, ",");
    }
    for (; more; more = tn_scan_accept(&p->scanner, ",")) {
        if (param->rank == TN_MAX_RANK - 1)
            return tn_error_set(p->error, TN_INVALID, "a pattern has more than %d dimensions",
                                TN_MAX_RANK - 1);
        TN_TRY(parse_dim(p, &dims[param->rank++]));
    }
    TN_TRY(tn_scan_expect(&p->scanner, "]"));
    param->dims = tn_arena_copy(p->arena, dims, (size_t)param->rank, sizeof *dims);
    return param->dims ? TN_OK : tn_error_memory(p->error);
}

/* A variable is one capital and any digits, so that a mistyped type is not taken for one. */
static bool is_variable(tn_word word)
{
    return word.length > 0 && word.text[0] >= 'A' && word.text[0] <= 'Z' &&
           (int)strspn(word.text + 1, "0123456789") == word.length - 1;
}

static tn_status parse_element(parser *p, tn_word word, tn_param *param)
{
    param->dtype = tn_dtype_find(word.text, (size_t)word.length);
    if (param->dtype != TN_NO_DTYPE || tn_word_is(word, "Tensor"))
        return TN_OK;
    if (p->in_results && tn_word_is(word, "real")) {
        TN_TRY(tn_scan_expect(&p->scanner, "("));
        word = tn_scan_word(&p->scanner);
        param->flags |= TN_PARAM_REAL;
        param->variable = find_variable(p, word);
        if (param->variable < 0)
            return expected_at(p, word, "an operand's dtype variable");
        return tn_scan_expect(&p->scanner, ")");
    }
    if (!is_variable(word))
        return expected_at(p, word,
                           p->in_results ? "a result's type, such as f32[n], T[...] or Tensor,"
                                         : "a type, such as f32[n], T[...], Tensor or int,");
    param->variable = find_variable(p, word);
    if (param->variable >= 0)
        return TN_OK;
    param->variable = p->variables.count;
    TN_TRY(append(p, &p->variables, sizeof(tn_variable), "dtype variables"));
    return own_name(p, word, &((tn_variable *)last(&p->variables))->name);
}

static bool parse_attribute_type(parser *p, tn_word word, tn_param *param)
{
    static const struct {
        const char *name;
        tn_kind kind;
        tn_kind list_kind;
        uint32_t flags;
    } types[] = {
        {"bool", TN_ARG_BOOL, TN_ARG_BOOLS, 0},
        {"int", TN_ARG_INT, TN_ARG_INTS, 0},
        {"float", TN_ARG_FLOAT, TN_ARG_FLOATS, 0},
        {"str", TN_ARG_STR, TN_ARG_STRS, 0},
        {"dtype", TN_ARG_DTYPE, TN_ARG_NONE, 0},
        {"device", TN_ARG_DEVICE, TN_ARG_NONE, 0},
        {"dense", TN_ARG_DENSE, TN_ARG_NONE, 0},
        {"region", TN_ARG_REGION, TN_ARG_NONE, 0},
        {"Scalar", TN_ARG_SCALAR, TN_ARG_NONE, TN_PARAM_MUTABLE},
        {"IntScalar", TN_ARG_INT, TN_ARG_NONE, TN_PARAM_MUTABLE},
        {"IntArray", TN_ARG_INTS, TN_ARG_NONE, TN_PARAM_MUTABLE},
    };
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
        if (!tn_word_is(word, types[i].name))
            continue;
        bool is_list = types[i].list_kind != TN_ARG_NONE && tn_scan_accept(&p->scanner, "[]");
        if (!is_list && tn_scan_peek(&p->scanner) == '[')
            return false; /* bool[n] is a tensor. */
        param->kind = is_list ? types[i].list_kind : types[i].kind;
        param->flags = types[i].flags;
        return true;
    }
    return false;
}

static tn_status parse_type(parser *p, tn_param *param)
{
    tn_word word = tn_scan_word(&p->scanner);
    param->variable = -1;
    param->tied = -1;
    if (p->in_results || !parse_attribute_type(p, word, param)) {
        param->kind = TN_ARG_TENSOR;
        TN_TRY(parse_element(p, word, param));
        if (tn_scan_accept(&p->scanner, "["))
            TN_TRY(parse_shape(p, param));
    }
    if (tn_scan_accept(&p->scanner, "?"))
        param->flags |= TN_PARAM_OPTIONAL;
    else if (param->kind == TN_ARG_TENSOR && tn_scan_accept(&p->scanner, "*"))
        param->flags |= TN_PARAM_LIST;
    else if (param->kind == TN_ARG_TENSOR && tn_scan_accept(&p->scanner, "!"))
        param->flags |= TN_PARAM_INPLACE;
    return text_since(p, word.text, &param->type_text);
}

static tn_status parse_default(parser *p, tn_param *param)
{
    tn_scan_peek(&p->scanner);
    const char *start = p->scanner.at;
    tn_arg literal;
    TN_TRY(tn_literal_parse(&p->scanner, p->arena, &literal));
    TN_TRY(text_since(p, start, &param->default_text));
    if (literal.kind == TN_ARG_NONE && (param->flags & TN_PARAM_OPTIONAL))
        return TN_OK;
    if (literal.kind == TN_ARG_NONE || param->kind == TN_ARG_TENSOR)
        return tn_error_set(p->error, TN_INVALID,
                            "'%s' cannot default to %s; a '?' after its type makes it optional",
                            param->name, param->default_text);
    return tn_attr_coerce(p->runtime, param, &literal, &param->default_value, p->arena, p->error);
}

static tn_status parse_param(parser *p)
{
    TN_TRY(append(p, &p->params, sizeof(tn_param), "parameters"));
    tn_param *param = last(&p->params);
    TN_TRY(parse_type(p, param));
    param->slot = param->kind == TN_ARG_TENSOR ? p->op->operand_count++ : p->op->attr_count++;
    tn_word name = tn_scan_word(&p->scanner);
    if (name.length == 0)
        return tn_scan_expected(&p->scanner, "a parameter's name");
    TN_TRY(own_name(p, name, &param->name));
    return tn_scan_accept(&p->scanner, "=") ? parse_default(p, param) : TN_OK;
}

static tn_status parse_result(parser *p)
{
    TN_TRY(append(p, &p->results, sizeof(tn_param), "results"));
    tn_param *result = last(&p->results);
    TN_TRY(parse_type(p, result));
    result->slot = p->results.count - 1;
    tn_word name = tn_scan_word(&p->scanner);
    if (tn_word_is(name, "where"))
        p->scanner.at = name.text;
    else if (name.length > 0)
        return own_name(p, name, &result->name);
    return TN_OK;
}

static tn_status parse_later_param(parser *p)
{
    TN_TRY(parse_param(p));
    tn_param *param = last(&p->params);
    param->flags |= TN_PARAM_LATER;
    if (tn_param_may_be_later(param))
        return TN_OK;
    return tn_error_set(p->error, TN_INVALID,
                        "'%s' is after the ';', so it must be an attribute with a default or a '?'",
                        param->name);
}

typedef tn_status (*item_fn)(parser *p);

static tn_status parse_some(parser *p, item_fn parse_item)
{
    do
        TN_TRY(parse_item(p));
    while (tn_scan_accept(&p->scanner, ","));
    return TN_OK;
}

/* The items of a list whose opening parenthesis has been read. With `parse_later`, further ones may
 * follow a semicolon. */
static tn_status parse_items(parser *p, item_fn parse_item, item_fn parse_later)
{
    char next = tn_scan_peek(&p->scanner);
    if (next != ')' && next != ';')
        TN_TRY(parse_some(p, parse_item));
    if (parse_later && tn_scan_accept(&p->scanner, ";"))
        TN_TRY(parse_some(p, parse_later));
    return tn_scan_accept(&p->scanner, ")") ? TN_OK : tn_scan_expected(&p->scanner, "',' or ')'");
}

static tn_status parse_dtypes(parser *p, tn_variable *variable)
{
    do {
        tn_word word = tn_scan_word(&p->scanner);
        tn_dtype *dtypes = tn_arena_grow(p->arena, (tn_dtype *)variable->dtypes,
                                         (size_t)variable->dtype_count, sizeof *dtypes);
        if (!dtypes)
            return tn_error_memory(p->error);
        variable->dtypes = dtypes;
        dtypes[variable->dtype_count] = tn_dtype_find(word.text, (size_t)word.length);
        if (dtypes[variable->dtype_count++] == TN_NO_DTYPE)
            return expected_at(p, word, "a dtype, such as f32,");
    } while (tn_scan_accept(&p->scanner, ","));
    return TN_OK;
}

static tn_status parse_limit(parser *p)
{
    tn_word word = tn_scan_word(&p->scanner);
    int32_t index = find_variable(p, word);
    if (index < 0 || ((tn_variable *)p->variables.items[index])->dtypes)
        return expected_at(p, word, "a dtype variable that has no limit yet");
    tn_variable *variable = p->variables.items[index];
    TN_TRY(tn_scan_expect(&p->scanner, "in"));
    TN_TRY(tn_scan_expect(&p->scanner, "("));
    TN_TRY(parse_dtypes(p, variable));
    int32_t first_count = variable->dtype_count;
    if (tn_scan_accept(&p->scanner, ";"))
        TN_TRY(parse_dtypes(p, variable));
    variable->later_dtype_count = variable->dtype_count - first_count;
    return tn_scan_expect(&p->scanner, ")");
}

static tn_status parse_name(parser *p)
{
    tn_word name = tn_scan_word(&p->scanner);
    bool has_dot = name.length > 0 && *p->scanner.at == '.';
    p->scanner.at += has_dot;
    tn_word rest = tn_scan_word(&p->scanner);
    if (!has_dot || rest.length == 0 || rest.text != name.text + name.length + 1)
        return expected_at(p, name, "a name of the form dialect.op");
    name.length += 1 + rest.length;
    return own_name(p, name, &p->op->name);
}

/* Ties the `!` operand at `index` to the result of its name, or to a lone unnamed result. */
static tn_status tie(parser *p, int32_t index)
{
    tn_param *operand = p->params.items[index];
    for (int32_t i = 0; i < p->results.count; i++) {
        tn_param *result = p->results.items[i];
        if (result->name ? strcmp(result->name, operand->name) == 0
                         : p->results.count == 1 && result->tied < 0) {
            operand->tied = i;
            result->tied = index;
            result->flags |= TN_PARAM_INPLACE;
            return TN_OK;
        }
    }
    return tn_error_set(p->error, TN_INVALID,
                        "'%s' is updated in place, so a result must have that name", operand->name);
}

static tn_status connect(parser *p)
{
    for (int32_t i = 0; i < p->params.count; i++)
        if (((tn_param *)p->params.items[i])->flags & TN_PARAM_INPLACE)
            TN_TRY(tie(p, i));
    for (int32_t i = 0; i < p->results.count; i++) {
        tn_param *result = p->results.items[i];
        char name[16];
        int length = snprintf(name, sizeof name, p->results.count == 1 ? "out" : "out%d", i);
        if (!result->name)
            TN_TRY(own_name(p, (tn_word){name, length}, &result->name));
    }
    for (int32_t i = 0; i < p->dims.count; i++) {
        tn_dim *dim = p->dims.items[i];
        dim->param = -1;
        for (int32_t j = 0; j < p->params.count && dim->bound < 0; j++) {
            const tn_param *param = p->params.items[j];
            if (param->kind == TN_ARG_INT && strcmp(param->name, dim->name) == 0)
                dim->param = j;
        }
    }
    return TN_OK;
}

static void *own_list(parser *p, const list *items, int32_t *out_count)
{
    *out_count = items->count;
    return tn_arena_copy(p->arena, (const void *)items->items, (size_t)items->count,
                         sizeof(void *));
}

static tn_status parse_schema(parser *p)
{
    TN_TRY(parse_name(p));
    TN_TRY(tn_scan_expect(&p->scanner, "("));
    TN_TRY(parse_items(p, parse_param, parse_later_param));
    TN_TRY(tn_scan_expect(&p->scanner, "->"));
    p->in_results = true;
    TN_TRY(tn_scan_accept(&p->scanner, "(") ? parse_items(p, parse_result, NULL) : parse_result(p));
    for (bool more = tn_scan_accept(&p->scanner, "where"); more;
         more = tn_scan_accept(&p->scanner, ","))
        TN_TRY(parse_limit(p));
    TN_TRY(tn_scan_end(&p->scanner));
    TN_TRY(connect(p));

    tn_op *op = p->op;
    op->params = own_list(p, &p->params, &op->param_count);
    op->results = own_list(p, &p->results, &op->result_count);
    op->variables = own_list(p, &p->variables, &op->variable_count);
    op->dims = own_list(p, &p->dims, &op->dim_count);
    if (!op->params || !op->results || !op->variables || !op->dims)
        return tn_error_memory(p->error);
    return tn_schema_check(op, p->error);
}

tn_status tn_schema_parse(tn_op *op, tn_runtime *runtime, tn_arena *arena, tn_error *error)
{
    parser p = {
        .scanner = {op->schema, op->schema, error},
        .runtime = runtime,
        .arena = arena,
        .error = error,
        .op = op,
    };
    tn_status status = parse_schema(&p);
    if (status != TN_OK)
        tn_error_prefix(error, "bad schema \"%.400s\": ", op->schema);
    return status;
}
