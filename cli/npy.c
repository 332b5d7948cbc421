/* The elements of a .npy file. Where they can be used as they lie, the file is mapped; otherwise
 * they are read once and converted in place. Fortran order only changes the strides. */
#include "npy.h"

#include "npy_header.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* Pages that hold the elements, at some offset. */
typedef struct mapping {
    char *start;
    size_t length;
} mapping;

static void unmap(void *owner)
{
    mapping *pages = owner;
    if (pages->start != MAP_FAILED)
        munmap(pages->start, pages->length);
    free(pages);
}

static tn_status lay_out(const npy_header *header, int64_t *strides, int64_t *out_bytes,
                         tn_error *error)
{
    int64_t size = tn_dtype_size(header->dtype);
    int64_t extent = size;
    bool is_empty = false;
    for (int32_t i = 0; i < header->rank; i++) {
        int32_t axis = header->fortran_order ? i : header->rank - 1 - i;
        strides[axis] = extent / size;
        if (header->shape[axis] == 0)
            is_empty = true;
        else if (__builtin_mul_overflow(extent, header->shape[axis], &extent))
            return fail(error, TN_INVALID, "its shape is too large");
    }
    *out_bytes = is_empty ? 0 : extent;
    return TN_OK;
}

static void convert(const npy_header *header, char *elements, int64_t bytes)
{
    /* NumPy takes any byte but 0 for true, and kernels expect 1. */
    for (int64_t i = 0; header->dtype == TN_BOOL && i < bytes; i++)
        elements[i] = (char)(elements[i] != 0);

    int64_t size = tn_dtype_size(tn_dtype_real(header->dtype));
    for (int64_t start = 0; header->big_endian && start < bytes; start += size) {
        for (int64_t low = start, high = start + size - 1; low < high; low++, high--) {
            char byte = elements[low];
            elements[low] = elements[high];
            elements[high] = byte;
        }
    }
}

static tn_status cut_short(int64_t present, int64_t bytes, tn_error *error)
{
    return fail(error, TN_INVALID,
                "it is cut short: its shape needs %" PRId64 " bytes of data, and it has %" PRId64,
                bytes, present);
}

/* Fills `pages`, at whose end lie the `bytes` of elements. */
static tn_status load(FILE *stream, const npy_header *header, int64_t bytes, mapping *pages,
                      tn_error *error)
{
    struct stat info;
    bool is_file = stream != stdin && fstat(fileno(stream), &info) == 0 && S_ISREG(info.st_mode);
    if (is_file && info.st_size - (int64_t)header->length < bytes)
        return cut_short(info.st_size - (int64_t)header->length, bytes, error);

    pages->length = header->length + (size_t)bytes;
    if (is_file && !header->big_endian && header->dtype != TN_BOOL) {
        pages->start = mmap(NULL, pages->length, PROT_READ, MAP_PRIVATE, fileno(stream), 0);
        if (pages->start != MAP_FAILED)
            return TN_OK;
    }
    pages->start =
        mmap(NULL, pages->length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages->start == MAP_FAILED)
        return fail(error, TN_OUT_OF_MEMORY, "its %" PRId64 " bytes do not fit in memory", bytes);
    int64_t present = (int64_t)fread(pages->start + header->length, 1, (size_t)bytes, stream);
    if (ferror(stream))
        return fail(error, TN_IO_ERROR, "%s", strerror(errno));
    if (present < bytes)
        return cut_short(present, bytes, error);
    convert(header, pages->start + header->length, bytes);
    return TN_OK;
}

static tn_status read_array(FILE *stream, tn_tensor **out_tensor, tn_error *error)
{
    npy_header header;
    int64_t strides[TN_MAX_RANK];
    int64_t bytes;
    TN_TRY(npy_header_read(stream, &header, error));
    TN_TRY(lay_out(&header, strides, &bytes, error));

    mapping *pages = malloc(sizeof *pages);
    if (!pages)
        return fail_memory(error);
    pages->start = MAP_FAILED;
    tn_status status = load(stream, &header, bytes, pages, error);
    if (status == TN_OK) {
        tn_view view = {
            .data = pages->start + header.length,
            .device = {TN_CPU, 0},
            .rank = header.rank,
            .dtype = header.dtype,
            .shape = header.shape,
            .strides = strides,
        };
        status = tn_tensor_wrap(&view, TN_TENSOR_READ_ONLY, unmap, pages, out_tensor, error);
    }
    if (status != TN_OK)
        unmap(pages);
    return status;
}

tn_status npy_read(const char *path, tn_tensor **out_tensor, tn_error *error)
{
    *out_tensor = NULL;
    bool is_standard = strcmp(path, "-") == 0;
    FILE *stream = is_standard ? stdin : fopen(path, "rbe");
    if (!stream)
        return fail_system(error, "read", path);
    tn_status status = read_array(stream, out_tensor, error);
    if (!is_standard)
        fclose(stream);
    if (status != TN_OK)
        set_message(error, "cannot read %s: %s", is_standard ? "standard input" : path,
                    error->message);
    return status;
}

tn_status npy_write(FILE *stream, const char *path, const tn_view *view, tn_error *error)
{
    tn_status status = npy_header_write(stream, view, error);
    if (status != TN_OK)
        return fail(error, status, "cannot write %s: %s", path, error->message);
    size_t bytes = (size_t)tn_view_bytes(view);
    if (bytes > 0 && fwrite(view->data, 1, bytes, stream) != bytes)
        return fail_system(error, "write", path);
    return TN_OK;
}
