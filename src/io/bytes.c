#include "io/bytes.h"

#include "base/memory.h"
#include "base/threads.h"
#include "files/gate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static rs_status drain(rs_bytes *source) {
    for (size_t capacity = 1 << 16; !rs_cancelled(); capacity *= 2) {
        char *grown = rs_memory_fits((double)capacity) ? realloc(source->bytes, capacity) : NULL;
        if (!grown)
            return RS_NO_MEMORY;
        source->bytes = grown;
        source->size += fread(grown + source->size, 1, capacity - source->size, source->file);
        if (source->size < capacity)
            break;
    }
    return rs_cancel_status();
}

rs_status rs_bytes_open(const char *path, rs_bytes *source, rs_error *error) {
    rs_status status = rs_gate_open(path, &source->file, error);
    if (status != RS_OK)
        return status;
    struct stat about;
    if (fstat(fileno(source->file), &about) != 0 || !(S_ISREG(about.st_mode) || S_ISFIFO(about.st_mode)))
        return rs_error_set(error, "cannot read %s: it is a device; name a file", path);
    if (S_ISFIFO(about.st_mode))
        return drain(source);
    source->size = (size_t)about.st_size;
    return RS_OK;
}

bool rs_bytes_read(const rs_bytes *source, size_t offset, size_t length, void *out) {
    if (offset > source->size || length > source->size - offset)
        return false;
    if (source->bytes) {
        memcpy(out, source->bytes + offset, length);
        return true;
    }
    for (size_t done = 0; done < length;) {
        ssize_t got = pread(fileno(source->file), (char *)out + done, length - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

void rs_bytes_close(rs_bytes *source) {
    if (source->file)
        fclose(source->file);
    free(source->bytes);
    *source = (rs_bytes){0};
}
