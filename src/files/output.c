#include "files/output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static rs_status cannot_write(const rs_output *output, int cause, rs_error *error) {
    return rs_error_set(error, "cannot write %s: %s; check that its folder exists, is writable and has room",
                        output->target.text, g_strerror(cause));
}

rs_status rs_output_open(const char *path, rs_output *output, rs_error *error) {
    rs_status status = rs_gate_admit(path, RS_WRITE, &output->target, error);
    if (status != RS_OK)
        return status;
    struct stat old;
    bool replacing = stat(output->target.text, &old) == 0;
    if (replacing && !S_ISREG(old.st_mode))
        return rs_error_set(error, "cannot write %s: it is a folder or a device; name a file", path);
    rs_path resolved; /* A link stays a link. */
    if (replacing && realpath(output->target.text, resolved.text))
        output->target = resolved;

    g_autofree char *folder = g_path_get_dirname(output->target.text);
    g_snprintf(output->draft.text, sizeof output->draft.text, "%s/.repspace-XXXXXX", folder);
    int descriptor = g_mkstemp_full(output->draft.text, O_RDWR | O_CLOEXEC, replacing ? old.st_mode & 0777 : 0666);
    if (descriptor < 0)
        return cannot_write(output, errno, error);
    output->file = fdopen(descriptor, "w+b");
    if (output->file)
        return RS_OK;
    close(descriptor);
    unlink(output->draft.text);
    return RS_NO_MEMORY;
}

rs_status rs_output_close(rs_output *output, rs_status status, rs_error *error) {
    if (status == RS_OK && (fflush(output->file) != 0 || ferror(output->file) || fdatasync(fileno(output->file)) != 0))
        status = cannot_write(output, errno, error);
    if (fclose(output->file) != 0 && status == RS_OK)
        status = cannot_write(output, errno, error);
    output->file = NULL;
    if (status == RS_OK && rename(output->draft.text, output->target.text) != 0)
        status = cannot_write(output, errno, error);
    if (status != RS_OK)
        unlink(output->draft.text);
    return status;
}
