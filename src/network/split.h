/* A random division of rows into training, validation and test. */
#ifndef RS_SPLIT_H
#define RS_SPLIT_H
#include "base/status.h"
#include "random/random.h"

typedef struct {
    size_t training, validation, test;
    size_t *rows;        /* Those of each part in turn. */
    const size_t *given; /* NULL, or the same if they are settled already. */
} rs_split;

static inline size_t rs_split_size(const rs_split *split) { return split->training + split->validation + split->test; }

typedef enum { RS_TRAINING, RS_VALIDATION, RS_TEST, RS_PARTS } rs_part;

static inline size_t rs_part_size(const rs_split *split, rs_part part) {
    return part == RS_TRAINING ? split->training : part == RS_VALIDATION ? split->validation : split->test;
}

static inline const size_t *rs_part_rows(const rs_split *split, rs_part part) {
    return split->rows + (part > RS_TRAINING ? split->training : 0) + (part > RS_VALIDATION ? split->validation : 0);
}

/* Fills `rows`, given the sizes. With `classes` (for each row a number below the count of rows), each part gets its
 * share of every class. Fails with RS_NO_MEMORY. */
rs_status rs_split_draw(rs_split *split, rs_random random, const size_t *classes);
#endif
