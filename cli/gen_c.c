/* `tenon gen c`: a header with a typed function for each op, for hosts in C and C++.
 *
 * A parameter's name gets a trailing underscore, so that none is a keyword, a macro or one of the
 * function's own variables. */
#include "escape.h"
#include "gen.h"

#include <stdlib.h>

typedef struct c_type {
    const char *declaration; /* What comes before the name. */
    const char *constructor; /* Makes its tn_arg; NULL if it is one already. */
    bool has_count;
} c_type;

static c_type c_type_of(const tn_param *param)
{
    static const c_type by_kind[] = {
        [TN_ARG_BOOL] = {"bool ", "tn_arg_bool", false},
        [TN_ARG_INT] = {"int64_t ", "tn_arg_int", false},
        [TN_ARG_FLOAT] = {"double ", "tn_arg_float", false},
        [TN_ARG_STR] = {"const char *", "tn_arg_str", false},
        [TN_ARG_DTYPE] = {"tn_dtype ", "tn_arg_dtype", false},
        [TN_ARG_DEVICE] = {"tn_device ", "tn_arg_device", false},
        [TN_ARG_BOOLS] = {"const int64_t *", "tn_arg_bools", true},
        [TN_ARG_INTS] = {"const int64_t *", "tn_arg_ints", true},
        [TN_ARG_FLOATS] = {"const double *", "tn_arg_floats", true},
        [TN_ARG_STRS] = {"const char *const *", "tn_arg_strs", true},
        [TN_ARG_TENSOR] = {"tn_tensor *", "tn_arg_tensor", false},
        [TN_ARG_TENSORS] = {"tn_tensor *const *", "tn_arg_tensors", true},
        [TN_ARG_DENSE] = {"tn_tensor *", "tn_arg_tensor", false},
    };
    bool is_operand = param->kind == TN_ARG_TENSOR;
    if (is_operand && (param->flags & TN_PARAM_LIST))
        return by_kind[TN_ARG_TENSORS];
    /* No C type holds a Scalar, or the absence of an attribute. */
    if (!by_kind[param->kind].declaration || (!is_operand && (param->flags & TN_PARAM_OPTIONAL)))
        return (c_type){"tn_arg ", NULL, false};
    return by_kind[param->kind];
}

typedef struct c_name {
    char text[TN_MAX_NAME + 1];
} c_name;

static c_name c_name_of(const tn_op *op)
{
    c_name name;
    snprintf(name.text, sizeof name.text, "%s", op->name);
    for (char *dot = name.text; (dot = strchr(dot, '.'));)
        *dot = '_';
    return name;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(((const c_name *)left)->text, ((const c_name *)right)->text);
}

/* a.b_c and a_b.c would be one function. */
static tn_status check_distinct(const tn_op *const *ops, tn_error *error)
{
    size_t count = 0;
    while (ops[count])
        count++;
    c_name *names = calloc(count + 1, sizeof *names);
    if (!names)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        names[i] = c_name_of(ops[i]);
    qsort(names, count, sizeof *names, by_text);
    tn_status status = TN_OK;
    for (size_t i = 1; i < count; i++) {
        if (by_text(&names[i - 1], &names[i]) == 0)
            status = fail(error, TN_INVALID, "two ops would both be tenon_%s; leave one out",
                          names[i].text);
    }
    free(names);
    return status;
}

static const char *result_prefix(const tn_param *result)
{
    return strncmp(result->name, "out", 3) == 0 ? "" : "out_";
}

static void write_signature(FILE *out, const tn_op *op)
{
    fputs("\n/** ", out);
    write_c_comment(out, op->schema);
    if (op->doc[0] != '\0') {
        fputs("\n *\n * ", out);
        write_c_comment(out, op->doc);
    }
    fprintf(out, " */\nTN_NODISCARD static inline tn_status tenon_%s(\n", c_name_of(op).text);
    fprintf(out, "    const tenon_%.*s *dialect", dialect_length(op), op->name);
    for (int32_t i = 0; i < op->param_count; i++) {
        c_type type = c_type_of(op->params[i]);
        fprintf(out, ", %s%s_", type.declaration, op->params[i]->name);
        if (type.has_count)
            fprintf(out, ", int32_t %s_count", op->params[i]->name);
    }
    if (tn_op_returns_list(op))
        fputs(", tn_tensor **results, int32_t capacity", out);
    for (int32_t i = 0; i < op->result_count && !tn_op_returns_list(op); i++)
        fprintf(out, ", tn_tensor **%s%s", result_prefix(op->results[i]), op->results[i]->name);
    fputs(", tn_error *error)\n", out);
}

static void write_arguments(FILE *out, const tn_op *op)
{
    fprintf(out, "    tn_arg args[%d] = {{TN_ARG_NONE, 0, {{0, 0}}}};\n", op->param_count + 1);
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        c_type type = c_type_of(param);
        if (type.constructor && (param->flags & TN_PARAM_OPTIONAL))
            fprintf(out, "    if (%s_)\n    ", param->name);
        fprintf(out, "    args[%d] = ", i);
        if (!type.constructor)
            fprintf(out, "%s_;\n", param->name);
        else if (type.has_count)
            fprintf(out, "%s(%s_, %s_count);\n", type.constructor, param->name, param->name);
        else
            fprintf(out, "%s(%s_);\n", type.constructor, param->name);
    }
}

static void write_function(FILE *out, const tn_op *op, size_t index)
{
    write_signature(out, op);
    fputs("{\n", out);
    write_arguments(out, op);
    int32_t named = tn_op_returns_list(op) ? 0 : op->result_count;
    if (!tn_op_returns_list(op)) {
        fprintf(out, "    const int32_t capacity = %d;\n    tn_tensor *results[] = {", named);
        for (int32_t i = 0; i < named; i++)
            fprintf(out, "*%s%s, ", result_prefix(op->results[i]), op->results[i]->name);
        fputs("NULL};\n", out);
    }
    fprintf(out,
            "    tn_status status =\n"
            "        tn_op_call(dialect->context, dialect->ops[%zu], args, %d, results, capacity, "
            "error);\n",
            index, op->param_count);
    for (int32_t i = 0; i < named; i++)
        fprintf(out, "    *%s%s = results[%d];\n", result_prefix(op->results[i]),
                op->results[i]->name, i);
    fputs("    return status;\n}\n", out);
}

static void write_binding(FILE *out, const char *dialect, const tn_op *const *ops, size_t count)
{
    fprintf(out,
            "typedef struct tenon_%s {\n"
            "    tn_context *context;\n"
            "    const tn_op *ops[%zu];\n"
            "} tenon_%s;\n\n"
            "TN_NODISCARD static inline tn_status tenon_bind_%s(\n"
            "    tn_runtime *runtime, tn_context *context, tenon_%s *dialect, tn_error *error)\n"
            "{\n"
            "    static const char *const known[][2] = {\n",
            dialect, count, dialect, dialect, dialect);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "        {\"%s\", ", ops[i]->name);
        write_c_string(out, ops[i]->schema);
        fputs("},\n", out);
    }
    fprintf(out,
            "    };\n"
            "    dialect->context = context;\n"
            "    return tenon_bind(runtime, known, %zu, dialect->ops, error);\n"
            "}\n",
            count);
}

static void write_dialect(FILE *out, const tn_op *const *ops, size_t count)
{
    char dialect[TN_MAX_NAME + 1];
    snprintf(dialect, sizeof dialect, "%.*s", dialect_length(ops[0]), ops[0]->name);
    fprintf(out, "\n#ifndef TENON_DIALECT_%s\n#define TENON_DIALECT_%s\n\n", dialect, dialect);
    write_binding(out, dialect, ops, count);
    for (size_t i = 0; i < count; i++)
        write_function(out, ops[i], i);
    fputs("\n#endif\n", out);
}

static const char preamble[] =
    "/* Generated by `tenon gen c`.\n"
    " *\n"
    " * tenon_bind_DIALECT finds a dialect's ops once, for one context, which it borrows. Each\n"
    " * tenon_DIALECT_OP is then tn_op_call with typed arguments. An optional operand may be "
    "NULL.\n"
    " * A result that starts as NULL receives a new tensor; any other is written to. */\n"
    "#include <stdio.h>\n"
    "#include <string.h>\n"
    "#include <tenon/host.h>\n"
    "\n"
    "#ifndef TENON_BIND\n"
    "#define TENON_BIND\n"
    "\n"
    "/* An op whose schema has changed might read its arguments differently, and is refused. */\n"
    "static inline tn_status tenon_bind(tn_runtime *runtime, const char *const (*known)[2],\n"
    "                                   size_t count, const tn_op **ops, tn_error *error)\n"
    "{\n"
    "    for (size_t i = 0; i < count; i++) {\n"
    "        tn_status status = tn_runtime_get_op(runtime, known[i][0], &ops[i], error);\n"
    "        if (status != TN_OK)\n"
    "            return status;\n"
    "        if (strcmp(ops[i]->schema, known[i][1]) == 0)\n"
    "            continue;\n"
    "        if (error) {\n"
    "            memset(error, 0, sizeof *error);\n"
    "            error->code = TN_TYPE_ERROR;\n"
    "            snprintf(error->message, sizeof error->message,\n"
    "                     \"%s has a new schema; run `tenon gen c` again\", ops[i]->name);\n"
    "        }\n"
    "        return TN_TYPE_ERROR;\n"
    "    }\n"
    "    return TN_OK;\n"
    "}\n"
    "\n"
    "#endif\n";

static tn_status write_header(const gen_job *job, tn_error *error)
{
    TN_TRY(check_distinct(job->ops, error));
    fputs(preamble, job->out);
    for (const tn_op *const *ops = job->ops; *ops;) {
        size_t count = 1;
        while (ops[count] && same_dialect(ops[0], ops[count]))
            count++;
        write_dialect(job->out, ops, count);
        ops += count;
    }
    return TN_OK;
}

static tn_status gen_c(const cli_line *line, tn_error *error)
{
    return gen_run_callable(line, write_header, error);
}

const cli_command gen_c_command = {
    .name = "c",
    .summary = "Write a C header with a typed function for each op",
    GEN_ARGUMENTS,
    .run = gen_c,
};
