/* Numbers as the rows of a CSV file. */
#ifndef RS_SHEET_H
#define RS_SHEET_H
#include "matrix/matrix.h"

#include <stdio.h>

/* Writes a line for each row: its lead as it is, if there are `leads`, then its numbers, spelt on all threads. */
rs_status rs_sheet_write(const rs_matrix *m, const char *const *leads, FILE *out);
#endif
