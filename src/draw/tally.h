/* Summaries of many numbers, for choosing axes and drawing histograms. */
#ifndef RS_TALLY_H
#define RS_TALLY_H
#include "matrix/matrix.h"

/* The least and greatest of the finite numbers that are over `floor`. Returns how many there are. */
size_t rs_tally_extent(const rs_matrix *m, double floor, double *low, double *high);

/* Counts numbers between `bins` + 1 rising edges. A bin holds its lower edge, and the last holds both. */
void rs_tally_bins(const rs_matrix *m, const double *edges, size_t bins, double *counts);
#endif
