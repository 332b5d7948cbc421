/* `tenon new`: a plugin project, made from the files in sdk/templates.
 *
 * In a template, @NAME@ stands for the project's name. A line with `@if FEATURE@` starts a part
 * that is kept only with that feature, and a line with `@end@` ends it. */
#include "command.h"
#include "installation.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const cli_option cuda_option = {.name = "--cuda", .help = "Add CUDA kernels"};
static const cli_option python_option = {.name = "--python",
                                         .help = "Write the op in Python, in place of C"};
static const cli_option wheel_option = {.name = "--wheel",
                                        .help = "Make it a package that pip can build and install"};

enum { ALWAYS = 0, IN_C = 1, IN_PYTHON = 2, CUDA = 4, WHEEL = 8 };

/* It leaves room in an op's name for the op itself. */
enum { MAX_PROJECT_NAME = 64 };

static const struct {
    unsigned feature;
    const char *mark;
} conditions[] = {
    {IN_C, "@if c@"},      {IN_PYTHON, "@if python@"}, {CUDA, "@if cuda@"},
    {WHEEL, "@if wheel@"}, {ALWAYS, "@end@"},
};

static const struct {
    unsigned features;    /* It needs them all. */
    const char *template; /* NULL for a folder. */
    const char *path;     /* A format, for the project's name. */
} files[] = {
    {ALWAYS, "README.md.in", "README.md"},
    {ALWAYS, "gitignore", ".gitignore"},
    {ALWAYS, "tenon.yaml", "tenon.yaml"},
    {ALWAYS, "test_ops.py", "test_%s.py"},
    {IN_PYTHON, "ops.py", "%s_ops.py"},
    {IN_C, "meson.build.in", "meson.build"},
    {IN_C, "plugin.c", "plugin.c"},
    {IN_C, "softplus.item", "softplus.item"},
    {IN_C, "softplus_grad.item", "softplus_grad.item"},
    {CUDA, "cuda.cu", "cuda.cu"},
    {WHEEL, "pyproject.toml.in", "pyproject.toml"},
    {IN_C | WHEEL, "hatch_build.py", "hatch_build.py"},
    {IN_C | WHEEL, NULL, "tenon_%s"},
    {IN_C | WHEEL, "package_init.py", "tenon_%s/__init__.py"},
};

typedef struct project {
    const char *name;
    unsigned features;
    char templates[PATH_MAX];
} project;

/* The name goes into C, Python, TOML and YAML as it stands, and is the ops' dialect. */
static tn_status check_spelling(const char *name, tn_error *error)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
    if (name[length] != '\0' || name[0] < 'a' || length > MAX_PROJECT_NAME ||
        name[length - 1] == '_')
        return fail(
            error, CLI_USAGE,
            "'%.200s' cannot name a plugin: use up to %d lower-case letters, digits and inner "
            "underscores, starting with a letter, as in my_ops",
            name, MAX_PROJECT_NAME);
    return TN_OK;
}

static tn_status check_not_bundled(const char *name, tn_error *error)
{
    tn_runtime *runtime;
    TN_TRY(tn_runtime_create(TN_SIZED(tn_runtime_options, .flags = TN_RUNTIME_NO_ENVIRONMENT),
                             &runtime, error));
    const tn_plugin_info **plugins = tn_runtime_plugins(runtime);
    tn_status status = plugins ? TN_OK : fail_memory(error);
    for (size_t i = 0; plugins && plugins[i]; i++) {
        if (strcmp(plugins[i]->name, name) == 0)
            status = fail(error, CLI_USAGE, "'%s' is the name of a bundled plugin", name);
    }
    tn_free(plugins);
    tn_runtime_release(runtime);
    return status;
}

static bool has(const project *made, unsigned features)
{
    return (made->features & features) == features;
}

static void write_line(FILE *out, const char *line, const char *name)
{
    static const char placeholder[] = "@NAME@";
    for (const char *found; (found = strstr(line, placeholder));) {
        fprintf(out, "%.*s%s", (int)(found - line), line, name);
        line = found + strlen(placeholder);
    }
    fputs(line, out);
}

static bool expand(const project *made, FILE *in, FILE *out)
{
    char *line = NULL;
    size_t capacity = 0;
    unsigned needed = ALWAYS;
    while (getline(&line, &capacity, in) > 0) {
        size_t i = 0;
        while (i < LENGTH(conditions) && !strstr(line, conditions[i].mark))
            i++;
        if (i < LENGTH(conditions))
            needed = conditions[i].feature;
        else if (has(made, needed))
            write_line(out, line, made->name);
    }
    free(line);
    return feof(in) && !ferror(out);
}

static tn_status write_file(const project *made, const char *template, const char *path,
                            tn_error *error)
{
    char source[2 * PATH_MAX];
    snprintf(source, sizeof source, "%s/%s", made->templates, template);
    FILE *in = fopen(source, "re");
    if (!in)
        return fail_system(error, "read", source);
    FILE *out = fopen(path, "wxe");
    bool written = out && expand(made, in, out);
    if (out && fclose(out) != 0)
        written = false;
    tn_status status = written ? TN_OK : fail_system(error, "write", path);
    fclose(in);
    return status;
}

static tn_status write_files(const project *made, tn_error *error)
{
    for (size_t i = 0; i < LENGTH(files); i++) {
        if (!has(made, files[i].features))
            continue;
        char path[PATH_MAX];
        int used = snprintf(path, sizeof path, "%s/", made->name);
        snprintf(path + used, sizeof path - (size_t)used, files[i].path, made->name);
        if (files[i].template)
            TN_TRY(write_file(made, files[i].template, path, error));
        else if (mkdir(path, 0777) != 0)
            return fail_system(error, "create", path);
    }
    return TN_OK;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info;
    (void)type;
    (void)walk;
    return remove(path);
}

static tn_status read_features(const cli_line *line, unsigned *features, tn_error *error)
{
    *features = (option_value(line, &python_option) ? IN_PYTHON : IN_C) |
                (option_value(line, &cuda_option) ? CUDA : 0) |
                (option_value(line, &wheel_option) ? WHEEL : 0);
    if ((*features & IN_PYTHON) && (*features & CUDA))
        return fail(error, CLI_USAGE,
                    "--cuda is for compiled plugins, and does not go with --python");
    return TN_OK;
}

static tn_status run(const cli_line *line, tn_error *error)
{
    project made = {.name = line->operands[0]};
    TN_TRY(read_features(line, &made.features, error));
    TN_TRY(check_spelling(made.name, error));
    TN_TRY(check_not_bundled(made.name, error));
    TN_TRY(find_installed(PART_TEMPLATES, made.templates, error));
    if (mkdir(made.name, 0777) != 0)
        return fail_system(error, "create", made.name);
    tn_status status = write_files(&made, error);
    if (status != TN_OK) {
        nftw(made.name, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
        return status;
    }

    printf("Created %s, with the op %s.softplus. Next:\n  cd %s\n", made.name, made.name,
           made.name);
    if (has(&made, IN_C))
        puts("  meson setup build && meson compile -C build");
    puts("  tenon check tenon.yaml");
    return TN_OK;
}

const cli_command new_command = {
    .name = "new",
    .summary = "Start a plugin project in a new folder",
    .operands = "NAME",
    .details =
        "The project has one op, NAME.softplus, with its gradient, a test and a config file.\n"
        "It builds to NAME/build/libNAME.so.\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = {&cuda_option, &python_option, &wheel_option},
    .run = run,
};
