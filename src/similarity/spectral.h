/* Scores from the singular values of x' y, for the frames (frames.h) of each pair. */
#ifndef RS_SPECTRAL_H
#define RS_SPECTRAL_H
#include "similarity/pairing.h"

/* RS_WEIGHTED is their mean, each weighted by how much of the first's `loadings` (a row for each column of its frame)
 * its left vector carries. It alone is not symmetric. */
typedef enum { RS_SUM_OF_SQUARES, RS_PLAIN_SUM, RS_WEIGHTED } rs_spectral;

/* Each source's `numbers` are a frame. Fails with RS_NO_MEMORY, RS_CANCELLED or RS_NO_CONVERGENCE. */
rs_status rs_score_frames(const rs_pairing *pairing, rs_spectral how, const rs_matrix *loadings, double *scores);
#endif
