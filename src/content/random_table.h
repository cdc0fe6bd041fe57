/* Random contingency tables with given margins, as permuting the samples' classes would give them. Few samples are
 * shuffled. For many, each cell is hypergeometric given the cells before it, and is drawn by inversion from its mode
 * outwards (Patefield 1981). */
#ifndef RS_RANDOM_TABLE_H
#define RS_RANDOM_TABLE_H
#include "base/memory.h"
#include "matrix/matrix.h"
#include "random/random.h"

typedef struct {
    double *of_row, *of_col, total;
} rs_table_margins;

/* Blocks of samples that keep one class between them. Classes are permuted within each run of equal strata. */
typedef struct {
    const rs_matrix *profiles; /* for each block, what it adds to its class's row of the table */
    const size_t *classes;     /* from 0 */
    const size_t *strata;
} rs_table_blocks;

/* `log_factorial` runs from 0 to the total. It stops at Ctrl-C, or if the arena fails. */
void rs_random_table(const rs_table_margins *margins, const double *log_factorial, rs_random random, rs_arena *arena,
                     rs_matrix *table);

/* It does nothing if the arena fails. */
void rs_random_table_of_blocks(const rs_table_blocks *blocks, rs_random random, rs_arena *arena, rs_matrix *table);
#endif
