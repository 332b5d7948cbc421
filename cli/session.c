#include "session.h"

#include "npy.h"
#include "output.h"
#include "print.h"
#include "signals.h"

#include <stdlib.h>

const cli_option result_option = {
    .name = "-o",
    .value = "FILE",
    .help = "Save a result as .npy, and do not print it; one for each result",
    .repeats = true,
};
const cli_option trace_option = {
    .name = "--trace",
    .value = "FILE",
    .help = "Write a Chrome trace of the kernels that run",
};

bool split_named(const char *word, char name[TN_MAX_NAME + 1], const char **out_value)
{
    size_t length = strcspn(word, "=/");
    bool is_named = word[length] == '=' && length > 0 && length <= TN_MAX_NAME;
    snprintf(name, TN_MAX_NAME + 1, "%.*s", is_named ? (int)length : 0, word);
    *out_value = is_named ? word + length + 1 : word;
    return is_named;
}

tn_status read_array_input(const char *path, tn_tensor **out_tensor, tn_error *error)
{
    TN_TRY(input_note(path, CLI_ARRAY, error));
    return npy_read(path, out_tensor, error);
}

static tn_status open_session(cli_session *session, tn_error *error)
{
    const cli_line *line = session->line;
    session->inputs = calloc((size_t)line->operand_count, sizeof *session->inputs);
    session->files = calloc((size_t)line->setting_count + 1, sizeof *session->files);
    if (!session->inputs || !session->files)
        return fail_memory(error);

    tn_context_options options = {
        .size = sizeof options,
        .kernel = option_value(line, &kernel_option),
    };
    TN_TRY(read_threads(line, &options.threads, error));
    TN_TRY(open_runtime(line, &session->runtime, error));
    TN_TRY(read_device(line, session->runtime, &session->device, error));
    options.device = session->device;
    if (option_value(line, &trace_option)) {
        TN_TRY(tn_trace_create(&session->trace, error));
        options.op_begin = tn_trace_begin;
        options.op_end = tn_trace_end;
        options.data = session->trace;
    }
    return tn_context_create(session->runtime, &options, &session->context, error);
}

static void close_session(cli_session *session)
{
    for (int32_t i = 0; i < session->result_count; i++)
        tn_tensor_release(session->results[i]);
    for (int32_t i = 0; session->inputs && i < session->line->operand_count; i++)
        tn_tensor_release(session->inputs[i]);
    free(session->results);
    free(session->inputs);
    free(session->files);
    tn_context_release(session->context);
    tn_trace_release(session->trace);
    tn_runtime_release(session->runtime);
}

static tn_status check_file_count(const cli_session *session, int32_t results, tn_error *error)
{
    int32_t files = option_count(session->line, &result_option);
    if (files == 0 || files == results)
        return TN_OK;
    return fail(error, CLI_USAGE, "give one -o for each result: there %s %d, and %d -o",
                results == 1 ? "is" : "are", results, files);
}

tn_status session_expect(cli_session *session, int32_t count, bool exact, tn_error *error)
{
    if (exact)
        TN_TRY(check_file_count(session, count, error));
    session->results = calloc((size_t)count + 1, sizeof *session->results);
    if (!session->results)
        return fail_memory(error);
    session->result_count = count;

    const char *path;
    for (int32_t i = 0; (path = option_at(session->line, &result_option, i)); i++)
        TN_TRY(output_open(path, CLI_ARRAY, &session->files[i], error));
    if (count > 0 && !option_value(session->line, &result_option))
        TN_TRY(output_open(NULL, CLI_OTHER, &session->files[0], error));
    if (session->trace)
        TN_TRY(output_open(option_value(session->line, &trace_option), CLI_OTHER,
                           &session->trace_file, error));
    signals_cancel(session->context);
    return TN_OK;
}

static tn_status make_dense_on_cpu(tn_context *context, tn_tensor **tensor, tn_error *error)
{
    const tn_view *view = tn_tensor_view(*tensor);
    if (view->device.type == TN_CPU && tn_view_is_dense(view))
        return TN_OK;
    tn_tensor *copy;
    TN_TRY(tn_tensor_copy(context, *tensor, (tn_device){TN_CPU, 0}, &copy, error));
    tn_tensor_release(*tensor);
    *tensor = copy;
    return TN_OK;
}

static void print_name(const tn_op *op, int32_t index)
{
    if (op && index < op->result_count && !(op->results[index]->flags & TN_PARAM_LIST))
        printf("%s:\n", op->results[index]->name);
    else
        printf("out%d:\n", index);
}

static tn_status deliver_results(cli_session *session, tn_error *error)
{
    int32_t present = 0;
    for (int32_t i = 0; i < session->result_count; i++)
        present += session->results[i] != NULL;
    TN_TRY(check_file_count(session, present, error));

    int32_t file = 0;
    for (int32_t i = 0; i < session->result_count; i++) {
        if (!session->results[i])
            continue;
        TN_TRY(make_dense_on_cpu(session->context, &session->results[i], error));
        const tn_view *view = tn_tensor_view(session->results[i]);
        const char *path = option_at(session->line, &result_option, file);
        if (path) {
            TN_TRY(npy_write(session->files[file++], path, view, error));
            continue;
        }
        if (present > 1)
            print_name(session->op, i);
        print_tensor(session->files[0], view);
    }
    return TN_OK;
}

static tn_status write_trace(const cli_session *session, tn_error *error)
{
    char *text;
    TN_TRY(tn_trace_print(session->trace, &text, error));
    fputs(text, session->trace_file);
    tn_free(text);
    return TN_OK;
}

/* The trace of a run that failed, or was cancelled, is the one most wanted. */
static void save_only_trace(const cli_session *session)
{
    tn_error error;
    outputs_discard(session->trace_file);
    if (write_trace(session, &error) != TN_OK || outputs_commit(&error) != TN_OK)
        fprintf(stderr, "tenon: %s\n", error.message);
}

static tn_status compute_and_deliver(cli_session *session, session_fn compute, tn_error *error)
{
    tn_status status = compute(session, error);
    signals_cancel(NULL);
    if (signals_pending())
        status = TN_CANCELLED;
    if (status == TN_OK)
        status = deliver_results(session, error);
    if (!session->trace_file)
        return status;
    if (status == TN_OK)
        return write_trace(session, error);
    save_only_trace(session);
    return status;
}

tn_status session_run(const cli_line *line, session_fn compute, tn_error *error)
{
    cli_session session = {.line = line};
    tn_status status = open_session(&session, error);
    if (status == TN_OK)
        status = compute_and_deliver(&session, compute, error);
    close_session(&session);
    return status;
}
