/* `tenon check`: one child process for each op, watched until it ends or stalls. No plugin's code
 * runs in this process. */
#include "../options.h"
#include "report.h"
#include "subject.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 20, TICKS_A_SECOND = 10 };

static const cli_option op_option = {.name = "--op", .value = "OP", .help = "Check only this op"};
static const cli_option trial_option = {
    .name = "--trial",
    .value = "N",
    .help = "Try only the input of this number",
};
static const cli_option timeout_option = {
    .name = "--timeout",
    .value = "SECONDS",
    .help = "Call it a hang when one call takes this long; the default is 20",
};

static _Noreturn void be_child(const check_subject *subject, const sigset_t *blocked)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigprocmask(SIG_UNBLOCK, blocked, NULL);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* What an op prints must stay out of the report. */

    tn_status status = subject_check(subject, &board->error);
    board->status = status == CLI_REPORTED ? TN_OK : status;
    board->finished = true;
    fflush(NULL);
    _exit(0);
}

static void note_ending(int ending)
{
    if (board->finished || board->found != FOUND_NOTHING)
        return;
    if (WIFSIGNALED(ending))
        board_note(FOUND_CRASH, "it dies of signal %d (%s)", WTERMSIG(ending),
                   strsignal(WTERMSIG(ending)));
    else
        board_note(FOUND_CRASH, "it ends the process, with status %d", WEXITSTATUS(ending));
}

static void watch(pid_t child, const sigset_t *blocked, int64_t seconds)
{
    static const struct timespec tick = {.tv_nsec = 1000000000 / TICKS_A_SECOND};
    unsigned steps = 0;
    int64_t idle_ticks = 0;
    int ending = 0;
    while (waitpid(child, &ending, WNOHANG) == 0) {
        if (idle_ticks > seconds * TICKS_A_SECOND) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            if (board->found == FOUND_NOTHING)
                board_note(FOUND_HANG, "it has not returned after %lld s", (long long)seconds);
            return;
        }
        sigtimedwait(blocked, NULL, &tick);
        idle_ticks = board->steps == steps ? idle_ticks + 1 : 0;
        steps = board->steps;
    }
    note_ending(ending);
}

static tn_status check_in_child(const check_subject *subject, int64_t seconds, tn_error *error)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGCHLD, SIG_DFL);

    memset(board, 0, sizeof *board);
    board->trial = -1;
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        return fail_system(error, "start", "a process");
    if (child == 0)
        be_child(subject, &blocked);
    watch(child, &blocked, seconds);

    if (board->op[0] == '\0' && board->found != FOUND_NOTHING)
        return fail(error, TN_PLUGIN_ERROR, "cannot load %s: %s", subject->file, board->message);
    if (board->finished && board->status != TN_OK)
        return fail(error, board->status, "%s", board->error.message);
    return TN_OK;
}

static tn_status check(const cli_line *line, tn_error *error)
{
    check_subject subject = {
        .line = line, .file = line->operands[0], .op = option_value(line, &op_option), .trial = -1};
    int64_t seconds = DEFAULT_SECONDS;
    TN_TRY(option_integer(line, &trial_option, 0, INT32_MAX, &subject.trial, error));
    TN_TRY(option_integer(line, &timeout_option, 1, INT32_MAX, &seconds, error));
    TN_TRY(board_create(error));

    check_report report = {.line = line, .json = option_value(line, &json_option) != NULL};
    tn_status status;
    do {
        status = check_in_child(&subject, seconds, error);
        if (status == TN_OK)
            status = report_op(&report, error);
    } while (status == TN_OK && ++subject.index < board->op_count);
    report_end(&report);
    /* One trial may rightly be empty, but a whole check that ran nothing proves nothing. */
    bool is_sound = report.counts[VERDICT_FAILED] == 0 &&
                    (report.counts[VERDICT_PASSED] > 0 || subject.trial >= 0);
    return status == TN_OK && !is_sound ? CLI_REPORTED : status;
}

const cli_command check_command = {
    .name = "check",
    .summary = "Test every op of a plugin or a config file",
    .operands = "FILE",
    .details =
        "FILE is a config file if it ends in .yaml or .yml, and otherwise a plugin's file or\n"
        "name. Each op runs on inputs made from its schema, and the first fault of each is\n"
        "reported with a command that repeats it. The exit status is 1 if there is one,\n"
        "or if no op took any input.\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {&json_option, &op_option, &trial_option, &timeout_option, RUNTIME_OPTIONS},
    .run = check,
};
