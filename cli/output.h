/* Writing files so that a failure, a full disk or Ctrl-C leaves the old ones whole.
 *
 * A command opens its outputs and writes to them, without checking each write or closing them.
 * `main` then commits them all, or discards them all. */
#ifndef TENON_CLI_OUTPUT_H
#define TENON_CLI_OUTPUT_H

#include "inputs.h"

/** Makes each standard descriptor that is closed one that fails, so that no file gets its number.
 * Call it before any is opened. */
tn_status outputs_hold_descriptors(tn_error *error);

/** Opens a stream whose contents replace the file at `path` on commit.
 *
 * A symbolic link is followed, and an existing file's permissions are kept. NULL and "-" mean
 * standard output. That, a pipe or a device cannot be replaced, and is written to directly.
 *
 * It refuses a file that is an input which `contents` may not replace, so note those first. It also
 * refuses another output's file, except that arrays may follow each other on standard output. */
tn_status output_open(const char *path, cli_contents contents, FILE **out_stream, tn_error *error);

/** Closes the open outputs and flushes standard output. Only if every write succeeded does it
 * put the files in place. */
tn_status outputs_commit(tn_error *error);

/** Closes and removes the open outputs, except for `spared`, which may be NULL. */
void outputs_discard(FILE *spared);

/** Removes the unfinished files. For a signal handler that is about to end the program. */
void outputs_unlink(void);

#endif
