/* Binary arrays of any usual type of number, as doubles. */
#ifndef RS_ARRAY_H
#define RS_ARRAY_H
#include "io/bytes.h"

typedef struct {
    size_t size;
    bool swapped;
    void (*widen)(const void *in, size_t count, double *out);
} rs_element;

/* From a name in NumPy's manner: < or >, then b1, i1 to i8, u1 to u8, f2 to f8, or g2 for bfloat16. */
bool rs_element_named(const char *name, rs_element *element);

/* Reads `count` elements from `offset`, on all threads. Fails with RS_FAILED if they are not all there. */
rs_status rs_array_read(const rs_bytes *source, size_t offset, rs_element element, size_t count, double *out);

/* Copies an array that is stored with its first index running fastest into one whose last index does. */
void rs_array_reverse_axes(const double *in, const size_t *shape, size_t axes, double *out);
#endif
