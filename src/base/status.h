/* How the core reports failure. */
#ifndef RS_STATUS_H
#define RS_STATUS_H

typedef enum {
    RS_OK,
    RS_NO_MEMORY,
    RS_CANCELLED,
    RS_NO_CONVERGENCE,
    RS_FAILED, /* The rs_error that was passed says why. */
} rs_status;

/* For failures whose cause only the core knows, such as the cell at which a file goes wrong. */
typedef struct {
    char text[1024];
} rs_error;

const char *rs_status_text(rs_status status);

/* Writes what went wrong and how to fix it. Returns RS_FAILED. */
rs_status rs_error_set(rs_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
#endif
