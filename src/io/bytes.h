/* Bytes that can be read at any offset, from any thread: a file, or a block of memory. */
#ifndef RS_BYTES_H
#define RS_BYTES_H
#include "base/status.h"

#include <stdbool.h>
#include <stdio.h>

/* Owns whichever of `file` and `bytes` it has. */
typedef struct {
    FILE *file;
    char *bytes;
    size_t size;
} rs_bytes;

/* Passes the gate. A pipe is read into memory. Close the source even if this fails. */
rs_status rs_bytes_open(const char *path, rs_bytes *source, rs_error *error);

/* False unless all the bytes are there. */
bool rs_bytes_read(const rs_bytes *source, size_t offset, size_t length, void *out);

/* May be called twice. */
void rs_bytes_close(rs_bytes *source);
#endif
