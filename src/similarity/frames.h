/* For the measures and metrics that work on coordinates. A frame is a matrix with a row for each point.
 * Products go through BLAS, so their last bits depend on the machine. All fail with RS_NO_MEMORY or RS_CANCELLED. */
#ifndef RS_FRAMES_H
#define RS_FRAMES_H
#include "similarity/distances.h"

typedef struct {
    double noise;   /* The round-off in one point. */
    size_t varying; /* Columns that are not constant; the rest are exactly 0. */
} rs_centring;

/* A source's points less their mean, scaled by a power of two to a range near 1; and the squared length of each. */
rs_status rs_frame_centred(const rs_source *source, rs_matrix *out, double *lengths, rs_centring *about);

/* Each point, less its own mean if `centre`, scaled so that squared distances are 1 - cosine. One with no direction
 * becomes NaN. Gives the round-off in a coordinate. */
rs_status rs_frame_directions(const rs_matrix *points, bool centre, rs_matrix *out, double *noise);

/* x x' if `of_rows`, or else x' x. */
rs_status rs_frame_gram(const rs_matrix *x, bool of_rows, rs_matrix *out);

/* x becomes x inverse(lower'). */
rs_status rs_frame_divide(rs_matrix *x, const rs_matrix *lower);
#endif
