/* `tenon call`: one op, with arguments from the command line. */
#include "session.h"

#include <stdlib.h>

enum { MAX_LIST_RESULTS = 4096 };

typedef struct arguments {
    tn_arg values[TN_MAX_PARAMS];
    tn_arg *parsed[TN_MAX_PARAMS]; /* What `values` point into, for tn_free. */
    bool given[TN_MAX_PARAMS];
    tn_tensor **members; /* Of the op's list operand. */
    int32_t position;    /* The parameter that the next unnamed word is for. */
} arguments;

static bool is_list_operand(const tn_param *param)
{
    return param->kind == TN_ARG_TENSOR && (param->flags & TN_PARAM_LIST);
}

/* An op runs where its operands are, so `--device` moves them. Attributes stay on the CPU. */
static tn_status read_tensor(const cli_session *session, const tn_param *param, const char *path,
                             tn_tensor **tensor, tn_error *error)
{
    TN_TRY(read_array_input(path, tensor, error));
    if (param->kind != TN_ARG_TENSOR || session->device.type <= TN_CPU)
        return TN_OK;
    tn_tensor *read = *tensor;
    tn_status status = tn_tensor_copy(session->context, read, session->device, tensor, error);
    tn_tensor_release(read);
    return status;
}

static bool names_npy_file(const char *text)
{
    const char *dot = strrchr(text, '.');
    return strcmp(text, "-") == 0 || (dot && strcmp(dot, ".npy") == 0);
}

static bool is_number(const char *text)
{
    char *end;
    (void)strtod(text, &end);
    return end != text && *end == '\0';
}

/* Whether text that does not read as a value of `param` should be tried as a file. */
static bool may_be_file(const tn_param *param, const char *text)
{
    if (param->kind == TN_ARG_TENSOR)
        return !is_number(text);
    return param->kind == TN_ARG_DENSE ||
           ((param->flags & TN_PARAM_MUTABLE) && names_npy_file(text));
}

/* `tensor` is the session's place for a file, if `text` turns out to name one. */
static tn_status read_value(const cli_session *session, int32_t index, const char *text,
                            arguments *args, tn_tensor **tensor, tn_error *error)
{
    const tn_param *param = session->op->params[index];
    tn_arg *value = &args->values[index];
    if (is_list_operand(param)) {
        args->given[index] = true;
        TN_TRY(read_tensor(session, param, text, tensor, error));
        args->members[value->count] = *tensor;
        *value = tn_arg_tensors(args->members, value->count + 1);
        return TN_OK;
    }
    if (args->given[index])
        return fail(error, CLI_USAGE, "%s: '%s' is given twice", session->op->name, param->name);
    args->given[index] = true;

    if (tn_op_parse_arg(session->op, index, text, &args->parsed[index], error) == TN_OK) {
        *value = *args->parsed[index];
        return TN_OK;
    }
    if (!may_be_file(param, text))
        return CLI_USAGE;
    TN_TRY(read_tensor(session, param, text, tensor, error));
    *value = tn_arg_tensor(*tensor);
    return TN_OK;
}

static tn_status read_word(const cli_session *session, int32_t word, arguments *args,
                           tn_error *error)
{
    const tn_op *op = session->op;
    char name[TN_MAX_NAME + 1];
    const char *text;
    int32_t index = args->position;
    if (split_named(session->line->operands[word], name, &text)) {
        if (tn_op_find_param(op, name, &index, error) != TN_OK)
            return CLI_USAGE;
    } else if (index == op->param_count) {
        return fail(error, CLI_USAGE, "unexpected argument '%s' for %s", text, op->schema);
    } else if (!is_list_operand(op->params[index])) {
        args->position++;
    }
    return read_value(session, index, text, args, &session->inputs[word], error);
}

static tn_status check_complete(const tn_op *op, const arguments *args, tn_error *error)
{
    for (int32_t i = 0; i < op->param_count; i++) {
        const tn_param *param = op->params[i];
        if (!args->given[i] && tn_param_is_required(param))
            return fail(error, CLI_USAGE, "no '%s' is given for %s", param->name, op->schema);
    }
    return TN_OK;
}

static tn_status expect_results(cli_session *session, tn_error *error)
{
    uint32_t flags = 0;
    for (int32_t i = 0; i < session->op->result_count; i++)
        flags |= session->op->results[i]->flags;
    int32_t count = flags & TN_PARAM_LIST ? MAX_LIST_RESULTS : session->op->result_count;
    return session_expect(session, count, !(flags & (TN_PARAM_LIST | TN_PARAM_OPTIONAL)), error);
}

static tn_status read_and_call(cli_session *session, arguments *args, tn_error *error)
{
    for (int32_t word = 1; word < session->line->operand_count; word++)
        TN_TRY(read_word(session, word, args, error));
    TN_TRY(check_complete(session->op, args, error));
    TN_TRY(expect_results(session, error));
    return tn_op_call(session->context, session->op, args->values, session->op->param_count,
                      session->results, session->result_count, error);
}

static tn_status call_op(cli_session *session, tn_error *error)
{
    TN_TRY(tn_runtime_get_op(session->runtime, session->line->operands[0], &session->op, error));
    arguments args = {.members = calloc((size_t)session->line->operand_count, sizeof(tn_tensor *))};
    tn_status status = args.members ? read_and_call(session, &args, error) : fail_memory(error);
    for (int32_t i = 0; i < session->op->param_count; i++)
        tn_free(args.parsed[i]);
    free(args.members);
    return status;
}

static tn_status call(const cli_line *line, tn_error *error)
{
    return session_run(line, call_op, error);
}

const cli_command call_command = {
    .name = "call",
    .summary = "Run one op",
    .operands = "OP [[NAME=]VALUE...]",
    .details = "Values without a name follow the order of the op's schema, which `tenon list OP`\n"
               "shows. An operand is a .npy file, - for standard input, or a number. An attribute\n"
               "is written as in a schema:\n\n"
               "  tenon call la.cholesky a.npy upper=true -o u.npy\n"
               "  tenon call base.mean x.npy 'axis=[0, 2]'\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .options = {SESSION_OPTIONS},
    .run = call,
};
