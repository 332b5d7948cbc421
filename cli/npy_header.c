#include "npy_header.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static const char magic[6] = {'\x93', 'N', 'U', 'M', 'P', 'Y'};

enum { MAX_TEXT = UINT16_MAX, MAX_WORD = 32, ALIGNMENT = 64 };

/* NumPy spells a dtype as a letter and a size in bytes. */
static const struct {
    tn_dtype dtype;
    const char *code;
} codes[] = {
    {TN_BOOL, "b1"}, {TN_I8, "i1"},  {TN_I16, "i2"}, {TN_I32, "i4"},   {TN_I64, "i8"},
    {TN_U8, "u1"},   {TN_U16, "u2"}, {TN_U32, "u4"}, {TN_U64, "u8"},   {TN_F16, "f2"},
    {TN_F32, "f4"},  {TN_F64, "f8"}, {TN_C64, "c8"}, {TN_C128, "c16"},
};

/* The parser's functions move `*next` past what they read. */

static bool take(const char **next, const char *token)
{
    while (isspace((unsigned char)**next))
        ++*next;
    bool found = strncmp(*next, token, strlen(token)) == 0;
    if (found)
        *next += strlen(token);
    return found;
}

static tn_status expected(const char *what, tn_error *error)
{
    return fail(error, TN_INVALID, "its header is malformed: expected %s", what);
}

static tn_status take_string(const char **next, char word[MAX_WORD], tn_error *error)
{
    take(next, "u");
    if (!take(next, "'") && !take(next, "\""))
        return expected("a string", error);
    char quote = (*next)[-1];
    size_t length = 0;
    for (; **next != quote; ++*next) {
        if (!isprint((unsigned char)**next) || length == MAX_WORD - 1)
            return expected("the end of a string", error);
        word[length++] = **next;
    }
    word[length] = '\0';
    ++*next;
    return TN_OK;
}

static tn_status take_dtype(const char **next, npy_header *header, tn_error *error)
{
    if (take(next, "[") || take(next, "("))
        return fail(error, TN_UNSUPPORTED, "it holds a structured array; save one field of it");
    char word[MAX_WORD];
    TN_TRY(take_string(next, word, error));
    header->big_endian = word[0] == '>';
    const char *code = word + strspn(word, "<>|=");
    if (code[0] == 'O')
        return fail(error, TN_UNSUPPORTED, "it holds Python objects; save an array of numbers");
    for (size_t i = 0; i < LENGTH(codes); i++) {
        header->dtype = codes[i].dtype;
        if (strcmp(code, codes[i].code) == 0)
            return TN_OK;
    }
    return fail(error, TN_UNSUPPORTED, "Tenon has no dtype for NumPy's '%s'", word);
}

static tn_status take_order(const char **next, npy_header *header, tn_error *error)
{
    header->fortran_order = take(next, "True");
    return header->fortran_order || take(next, "False") ? TN_OK : expected("True or False", error);
}

static tn_status take_shape(const char **next, npy_header *header, tn_error *error)
{
    if (!take(next, "("))
        return expected("a shape", error);
    for (header->rank = 0; !take(next, ")");) {
        if (!isdigit((unsigned char)**next))
            return expected("a size", error);
        if (header->rank == TN_MAX_RANK)
            return fail(error, TN_UNSUPPORTED, "it has more than %d dimensions", TN_MAX_RANK);
        char *end;
        errno = 0;
        header->shape[header->rank++] = strtoll(*next, &end, 10);
        if (errno != 0)
            return fail(error, TN_INVALID, "its shape is too large");
        *next = end;
        take(next, "L"); /* Python 2's long integers. */
        if (!take(next, ",") && **next != ')')
            return expected("',' or ')'", error);
    }
    return TN_OK;
}

static tn_status parse(const char *next, npy_header *header, tn_error *error)
{
    static const struct {
        const char *key;
        tn_status (*take)(const char **next, npy_header *header, tn_error *error);
    } fields[] = {{"descr", take_dtype}, {"fortran_order", take_order}, {"shape", take_shape}};
    bool seen[LENGTH(fields)] = {false};

    if (!take(&next, "{"))
        return expected("'{'", error);
    while (!take(&next, "}")) {
        char key[MAX_WORD];
        TN_TRY(take_string(&next, key, error));
        size_t field = 0;
        while (field < LENGTH(fields) && strcmp(fields[field].key, key) != 0)
            field++;
        if (field == LENGTH(fields))
            return fail(error, TN_INVALID, "its header has the unknown key '%s'", key);
        if (!take(&next, ":"))
            return expected("':'", error);
        TN_TRY(fields[field].take(&next, header, error));
        seen[field] = true;
        if (!take(&next, ",") && *next != '}')
            return expected("',' or '}'", error);
    }
    for (size_t field = 0; field < LENGTH(fields); field++) {
        if (!seen[field])
            return fail(error, TN_INVALID, "its header has no '%s'", fields[field].key);
    }
    return TN_OK;
}

static tn_status read_part(FILE *stream, void *bytes, size_t length, tn_error *error)
{
    if (fread(bytes, 1, length, stream) == length)
        return TN_OK;
    return fail(error, TN_IO_ERROR, "%s",
                ferror(stream) ? strerror(errno) : "it ends within its header");
}

static tn_status read_magic(FILE *stream, tn_error *error)
{
    char start[sizeof magic] = "";
    size_t length = fread(start, 1, sizeof start, stream);
    if (ferror(stream))
        return fail(error, TN_IO_ERROR, "%s", strerror(errno));
    if (length == 0)
        return fail(error, TN_INVALID, "it is empty");
    if (memcmp(start, "PK\3\4", 4) == 0)
        return fail(error, TN_INVALID, "it is a zip archive, such as .npz; unzip its .npy files");
    if (memcmp(start, magic, length) != 0)
        return fail(error, TN_INVALID, "it is not a .npy file");
    return TN_OK;
}

tn_status npy_header_read(FILE *stream, npy_header *header, tn_error *error)
{
    *header = (npy_header){0};
    TN_TRY(read_magic(stream, error));
    uint8_t version[2];
    TN_TRY(read_part(stream, version, sizeof version, error));
    if (version[0] < 1 || version[0] > 3 || version[1] != 0)
        return fail(error, TN_UNSUPPORTED, "its .npy version is %d.%d, and not 1.0, 2.0 or 3.0",
                    version[0], version[1]);

    uint32_t length = 0;
    size_t length_size = version[0] == 1 ? 2 : 4;
    TN_TRY(read_part(stream, &length, length_size, error));
    if (length > MAX_TEXT)
        return fail(error, TN_UNSUPPORTED, "its header is longer than %d bytes", MAX_TEXT);
    header->length = sizeof magic + sizeof version + length_size + length;

    char text[MAX_TEXT + 1];
    TN_TRY(read_part(stream, text, length, error));
    text[length] = '\0';
    return parse(text, header, error);
}

tn_status npy_header_write(FILE *stream, const tn_view *view, tn_error *error)
{
    size_t entry = 0;
    while (entry < LENGTH(codes) && codes[entry].dtype != view->dtype)
        entry++;
    if (entry == LENGTH(codes))
        return fail(error, TN_UNSUPPORTED, ".npy has no %s; cast the result to f32",
                    tn_dtype_name(view->dtype));

    char text[128 + TN_MAX_RANK * sizeof "9223372036854775807, "];
    int length = snprintf(text, sizeof text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                          tn_dtype_size(view->dtype) == 1 ? '|' : '<', codes[entry].code);
    for (int32_t axis = 0; axis < view->rank; axis++)
        length += snprintf(text + length, sizeof text - length, "%s%" PRId64, axis > 0 ? ", " : "",
                           view->shape[axis]);
    length += snprintf(text + length, sizeof text - length, "%s), }", view->rank == 1 ? "," : "");

    /* Spaces and a newline pad the header, so that the elements are aligned. */
    struct {
        uint8_t version[2];
        uint16_t length;
    } prefix = {{1, 0}, 0};
    size_t fixed = sizeof magic + sizeof prefix;
    prefix.length = (uint16_t)((fixed + length + ALIGNMENT) / ALIGNMENT * ALIGNMENT - fixed);
    fwrite(magic, sizeof magic, 1, stream);
    fwrite(&prefix, sizeof prefix, 1, stream);
    fprintf(stream, "%-*s\n", prefix.length - 1, text);
    return TN_OK;
}
