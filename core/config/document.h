/* A YAML file as a tree of text, and checks of its shape. */
#ifndef TENON_CONFIG_DOCUMENT_H
#define TENON_CONFIG_DOCUMENT_H

#include "support/arena.h"
#include "support/error.h"

typedef enum tn_yaml_kind {
    TN_YAML_NULL, /**< Nothing after the colon, `~` or `null`. */
    TN_YAML_TEXT,
    TN_YAML_LIST,
    TN_YAML_MAP,
} tn_yaml_kind;

typedef struct tn_yaml {
    tn_yaml_kind kind;
    int32_t line;
    const char *text;
    size_t count;                 /**< Of a list's items, or a map's keys. */
    const struct tn_yaml **items; /**< A map's are key, value, key... Its keys are distinct text. */
} tn_yaml;

typedef struct tn_document {
    const char *path;   /**< As the user gave it. */
    const char *folder; /**< Absolute. */
    const tn_yaml *root;
    tn_arena arena;
    tn_error *error;
} tn_document;

/** Reads the file at `document->path`. The caller frees the arena, even if this fails. */
TN_NODISCARD tn_status tn_document_read(tn_document *document);

/** Puts the file's name and `line` before the document's error if `status` is a failure, and
 * returns `status`. */
tn_status tn_document_at(const tn_document *document, int32_t line, tn_status status);

/** Fails with a message about `line`. */
#define tn_document_fail(document, line, ...)                                                      \
    (tn_document_at(document, line, tn_error_set((document)->error, TN_INVALID, __VA_ARGS__)),     \
     (tn_status)TN_INVALID)

/** Checks that `node`, which messages call `what`, is of `kind`. Null is an empty list or map. */
TN_NODISCARD tn_status tn_document_expect(const tn_document *document, const tn_yaml *node,
                                          tn_yaml_kind kind, const char *what);

/** Finds the value of each of `keys` in a map, or NULL. Any other key is an error. */
TN_NODISCARD tn_status tn_document_fields(const tn_document *document, const tn_yaml *map,
                                          const char *const *keys, size_t count,
                                          const tn_yaml **out_values);

/** Reads a whole number that is the value of `key`. */
TN_NODISCARD tn_status tn_document_integer(const tn_document *document, const tn_yaml *node,
                                           const char *key, int32_t *out_value);

/** Reads the value of `key`, which is a boolean in any of YAML's spellings. */
TN_NODISCARD tn_status tn_document_boolean(const tn_document *document, const tn_yaml *node,
                                           const char *key, bool *out_value);

/** `path`, taken relative to the document's folder; NULL when out of memory. */
const char *tn_document_resolve(tn_document *document, const char *path);

#endif
