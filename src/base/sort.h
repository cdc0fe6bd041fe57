/* Comparisons for qsort. It is not stable, so a comparator breaks ties by position. */
#ifndef RS_SORT_H
#define RS_SORT_H
#include <stdlib.h>

/* Ascending by value, and then by position. */
static inline int rs_compare(double a, double b, size_t a_position, size_t b_position) {
    return a != b ? (a > b) - (a < b) : (a_position > b_position) - (a_position < b_position);
}

static inline int rs_by_number(const void *a, const void *b) {
    return rs_compare(*(const double *)a, *(const double *)b, 0, 0);
}

/* From the least to the greatest. For millions of numbers, see similarity/ranks.h. */
static inline void rs_sort_numbers(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, rs_by_number);
}
#endif
