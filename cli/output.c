/* An output is written to a hidden draft beside its target, and renamed over it at the end. */
#include "output.h"

#include "signals.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct output {
    struct output *next;
    FILE *stream;
    cli_contents contents;
    bool exists;
    struct stat old;       /* What is there, if it exists. */
    char path[PATH_MAX];   /* As the user gave it. */
    char target[PATH_MAX]; /* Absolute, and through no link. Empty if it is written directly. */
    char draft[PATH_MAX];  /* Empty if there is none. */
} output;

static output *outputs;

/* The functions that return bool leave their reason in errno. */

/* Sets `joined` to `name` in the real folder of `path`. */
static bool beside(const char *path, const char *name, char joined[PATH_MAX])
{
    char copy[PATH_MAX];
    char folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (!realpath(dirname(copy), folder))
        return false;
    errno = ENAMETOOLONG;
    return snprintf(joined, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

/* Like realpath, but the file need not exist. The caller has ruled out a loop of links. */
static bool find_target(const char *path, char target[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    errno = ENOENT;
    if (*name == '\0' || !beside(path, name, target))
        return false;
    char link[PATH_MAX] = "";
    while (readlink(target, link, sizeof link - 1) > 0) {
        if (link[0] == '/')
            memcpy(target, link, sizeof link);
        else if (!beside(target, link, target))
            return false;
        memset(link, 0, sizeof link);
    }
    return true;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool open_draft(output *file)
{
    const struct stat *old = file->exists ? &file->old : NULL;
    char draft[PATH_MAX];
    if (!beside(file->target, ".tenon-XXXXXX", draft))
        return false;
    if (old && access(file->target, W_OK) != 0)
        return false;
    int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    memcpy(file->draft, draft, sizeof draft);

    /* Only root may keep another's ownership; anyone may keep a group that they belong to. If even
     * that fails, the old group's rights must not pass to ours. */
    mode_t mode = old ? old->st_mode & 0777 : default_mode();
    if (old && fchown(descriptor, geteuid() == 0 ? old->st_uid : (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    fchmod(descriptor, mode);
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream)
        close(descriptor);
    return file->stream != NULL;
}

/* Whether writing both would lose or garble one. A terminal or /dev/null takes any number. */
static bool clash(const output *a, const output *b)
{
    if (!a->exists || !b->exists)
        return a->target[0] != '\0' && strcmp(a->target, b->target) == 0;
    bool are_arrays_in_turn =
        a->stream == b->stream && a->contents == CLI_ARRAY && b->contents == CLI_ARRAY;
    return is_same_file(&a->old, &b->old) && !S_ISCHR(a->old.st_mode) && !are_arrays_in_turn;
}

/* Python reads modules that we never learn of, such as those that a module of ops imports. */
static bool is_python_source(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && strcmp(suffix, ".py") == 0;
}

static tn_status check_clashes(const output *file, tn_error *error)
{
    /* Only a draft can replace an input; a direct write would change it while it is read. */
    cli_contents contents = file->stream == stdout ? CLI_OTHER : file->contents;
    const char *input = file->exists ? input_lost_to(&file->old, contents) : NULL;
    if (input)
        return fail(error, CLI_USAGE, "writing %s would destroy the input %s", file->path, input);
    if (file->exists && is_python_source(file->target))
        return fail(error, CLI_USAGE, "writing %s would destroy Python source", file->path);
    for (const output *other = file->next; other; other = other->next) {
        if (clash(file, other))
            return fail(error, CLI_USAGE, "one file is named for two outputs: %s and %s",
                        other->path, file->path);
    }
    return TN_OK;
}

/* Finds what is at the output's place now, or else where that place is. */
static bool locate(output *file, const char *path)
{
    struct stat standard;
    if (fstat(STDOUT_FILENO, &standard) != 0)
        return false;
    file->old = standard;
    file->exists = !path || stat(path, &file->old) == 0;
    if (!file->exists)
        return errno == ENOENT && find_target(file->path, file->target);
    if (is_same_file(&file->old, &standard))
        file->stream = stdout;
    return file->stream || !S_ISREG(file->old.st_mode) || find_target(file->path, file->target);
}

tn_status output_open(const char *path, cli_contents contents, FILE **out_stream, tn_error *error)
{
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    output *file = calloc(1, sizeof *file);
    if (!file)
        return fail_memory(error);
    snprintf(file->path, sizeof file->path, "%s", path ? path : "standard output");
    file->contents = contents;
    file->next = outputs;
    outputs = file;
    if (!locate(file, path))
        return fail_system(error, "write", file->path);
    TN_TRY(check_clashes(file, error));

    if (file->stream != stdout) {
        signals_catch();
        if (file->target[0] == '\0')
            file->stream = fopen(file->path, "wbe");
        else
            open_draft(file);
    }
    *out_stream = file->stream;
    return file->stream ? TN_OK : fail_system(error, "write", file->path);
}

tn_status outputs_hold_descriptors(tn_error *error)
{
    /* Each is opened against its direction, and is no better when opened again as /dev/stdout. */
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        const char *path = number == STDIN_FILENO ? "/dev/null" : "/dev/full";
        if (fcntl(number, F_GETFD) < 0 &&
            open(path, number == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            return fail_system(error, "open", path);
    }
    return TN_OK;
}

static bool flush(FILE *stream)
{
    /* A stream remembers that a write failed, but not why. */
    errno = EIO;
    return fflush(stream) == 0 && !ferror(stream);
}

/* An old file gives way only to data that would survive a power cut. */
static bool finish(output *file)
{
    bool replaces = file->exists && file->draft[0] != '\0';
    if (!flush(file->stream) || (replaces && fdatasync(fileno(file->stream)) != 0))
        return false;
    FILE *stream = file->stream;
    file->stream = NULL;
    return fclose(stream) == 0;
}

static tn_status rename_all(tn_error *error)
{
    for (output *file = outputs; file; file = file->next) {
        if (file->draft[0] != '\0' && rename(file->draft, file->target) != 0)
            return fail_system(error, "write", file->path);
        file->draft[0] = '\0';
    }
    return TN_OK;
}

tn_status outputs_commit(tn_error *error)
{
    if (!flush(stdout))
        return fail_system(error, "write", "standard output");
    for (output *file = outputs; file; file = file->next) {
        if (file->stream != stdout && !finish(file))
            return fail_system(error, "write", file->path);
    }
    signals_hold(true);
    tn_status status = rename_all(error);
    signals_hold(false);
    outputs_discard(NULL);
    return status;
}

void outputs_discard(FILE *spared)
{
    signals_hold(true);
    for (output **link = &outputs; *link;) {
        output *file = *link;
        if (spared && file->stream == spared) {
            link = &file->next;
            continue;
        }
        if (file->draft[0] != '\0')
            unlink(file->draft);
        if (file->stream && file->stream != stdout)
            fclose(file->stream);
        *link = file->next;
        free(file);
    }
    signals_hold(false);
}

void outputs_unlink(void)
{
    for (const output *file = outputs; file; file = file->next) {
        if (file->draft[0] != '\0')
            unlink(file->draft);
    }
}
