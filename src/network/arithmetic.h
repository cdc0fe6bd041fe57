/* The loops of backpropagation, for three kinds of element: a double, a float, and a vector of floats that holds one
 * network in each lane. A network has the same bits in a lane as it has alone. */
#ifndef RS_ARITHMETIC_H
#define RS_ARITHMETIC_H
#include "network/problem.h"
#include "network/product.h"

/* Part of an array of elements. Its rows lie `step` apart, and `cols` is a whole number of lines. */
typedef struct {
    char *data;
    size_t rows, cols, step;
} rs_block;

/* Inputs or targets. `rounded` is NULL, or all of them as the arithmetic's numbers, with rows padded to RS_LANES. */
typedef struct {
    rs_inputs inputs;
    void *rounded;
} rs_rows;

/* The output layer of a batch. The four arrays have the shape of `states`, whose cols are its step. */
typedef struct {
    const rs_problem *problem;
    rs_block states;
    void *targets, *errors, *spare;
    double *losses; /* one row, to which each row's are added in turn */
    double factor;
} rs_outputs;

typedef struct {
    size_t lanes, bytes, line; /* networks and bytes in an element; elements in a line */

    /* Fills one row of `rounded`, given an rs_rows. Only lanes need that, and the others are faster for it. */
    void (*round)(const void *from, size_t row);

    /* `rows` and `codes` have a number for each lane of each row of the block. */
    void (*read)(const rs_rows *from, const size_t *rows, const rs_block *out);

    /* out (+)= from. A step of 0 repeats one row. */
    void (*add)(const rs_block *out, const rs_block *from, bool add);

    /* out += table[code], and table[code - first] += from for the codes that the table has. */
    void (*look_up)(const rs_block *out, const rs_block *table, const uint32_t *codes);
    void (*add_by_code)(const rs_block *table, size_t first, const rs_block *from, const uint32_t *codes);

    void (*activate)(const rs_activation *f, const rs_block *sums);
    void (*times_derivative)(const rs_activation *f, const rs_block *states, const rs_block *errors);

    /* Turns sums into states, and gives their losses, and `factor` times the derivatives of those by the sums. */
    void (*score)(const rs_outputs *outputs);

    /* It pads the rows of `out` with zeros. Lanes have no need of these two. */
    void (*transpose)(const rs_block *from, const rs_block *out);

    /* out (+)= row times the transpose of `weights`, with the bits that the product would give. */
    void (*times_transpose)(const rs_block *row, const rs_block *weights, const rs_block *out, bool add);

    /* Between one lane of a block and doubles with a row for each of its first `units` columns. */
    void (*import)(const double *from, size_t stride, size_t units, const rs_block *out, size_t lane);
    void (*export)(const rs_block *from, size_t lane, size_t units, double *out, size_t stride);
} rs_arithmetic;

typedef struct {
    rs_arithmetic doubles, floats, lanes;
} rs_arithmetic_kernel;
RS_DECLARE_KERNELS(rs_arithmetic_kernel, rs_arithmetics)
#endif
