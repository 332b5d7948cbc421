/* Opening a shared library without harm to the process. */
#include "loader/loader.h"

#include "support/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_at(int file, void *bytes, size_t length, uint64_t offset)
{
    return pread(file, bytes, length, (off_t)offset) == (ssize_t)length;
}

/* dlopen maps each segment unseen, and dies of SIGBUS on one that lies past the end of the file. */
static tn_status check_segments(int file, struct stat *info, tn_error *error)
{
    if (fstat(file, info) != 0 || !S_ISREG(info->st_mode))
        return tn_error_set(error, TN_PLUGIN_ERROR, "it is not a regular file");
    ElfW(Ehdr) header;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return tn_error_set(error, TN_PLUGIN_ERROR, "it is not a shared library");
    if (header.e_phentsize != sizeof(ElfW(Phdr)))
        return tn_error_set(error, TN_PLUGIN_ERROR,
                            "it is not a shared library for this kind of machine");

    uint64_t size = (uint64_t)info->st_size;
    for (uint64_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (!read_at(file, &segment, sizeof segment, header.e_phoff + i * sizeof segment) ||
            (segment.p_filesz > 0 &&
             (segment.p_offset > size || segment.p_filesz > size - segment.p_offset)))
            return tn_error_set(error, TN_PLUGIN_ERROR, "it is truncated after %jd bytes",
                                (intmax_t)info->st_size);
    }
    return TN_OK;
}

static tn_status check_file(const char *path, struct stat *info, tn_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return tn_error_set(error, TN_PLUGIN_ERROR, "%s", strerror(errno));
    tn_status status = check_segments(file, info, error);
    close(file);
    return status;
}

/* dlopen answers a name that it has seen with the code that it mapped then, even if the file has
 * been rebuilt since. Given a new name it compares inodes. So a name that is in use is respelt,
 * with a "/" or a "./" for each bit of the inode. */
static const char *fresh_name(const char *path, uint64_t inode, char name[PATH_MAX])
{
    void *mapped = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!mapped)
        return path;
    dlclose(mapped);
    char detour[2 * 64 + 1] = "";
    for (char *end = detour; inode != 0; inode >>= 1U)
        end = stpcpy(end, inode & 1U ? "./" : "/");
    const char *file = basename(path);
    snprintf(name, PATH_MAX, "%.*s%s%s", (int)(file - path), path, detour, file);
    return name;
}

tn_status tn_library_open(const char *file, void **out_library, tn_error *error)
{
    *out_library = NULL;
    char name[PATH_MAX];
    if (strchr(file, '/')) {
        struct stat info = {0};
        TN_TRY(check_file(file, &info, error));
        file = fresh_name(file, info.st_ino, name);
    }

    /* A library built with -ffast-math turns on flush-to-zero as it loads. */
    fenv_t environment;
    fegetenv(&environment);
    *out_library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    fesetenv(&environment);
    return *out_library ? TN_OK : tn_error_set(error, TN_PLUGIN_ERROR, "%s", dlerror());
}
