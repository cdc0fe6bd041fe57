/* How well outputs match targets. */
#ifndef RS_SCORE_H
#define RS_SCORE_H
#include "matrix/matrix.h"

/* The class, from 0, that `count` outputs stand for: the greatest, or for a single output whether it is 0 or more. */
size_t rs_score_class(const double *outputs, size_t count);

/* The chance that a positive row outscores a negative one, with a tie as half; NaN unless there are both.
 * A row is positive if its number in `truth` is above 0. Fails with RS_NO_MEMORY or RS_CANCELLED. */
rs_status rs_score_auc(const rs_matrix *scores, const rs_matrix *truth, size_t col, double *auc);
#endif
