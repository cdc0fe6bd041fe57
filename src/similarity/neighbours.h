/* How many of each point's nearest neighbours two spaces share. */
#ifndef RS_NEIGHBOURS_H
#define RS_NEIGHBOURS_H
#include "similarity/pairing.h"

/* Points that tie for the k-th place share what is left of the k places, and a neighbour counts for the lesser of its
 * two shares, so the order of the points does not matter. Undefined for a space in which all of every point's
 * distances tie. Fails with RS_NO_MEMORY or RS_CANCELLED. */
rs_status rs_score_neighbours(const rs_pairing *pairing, size_t k, double *scores);
#endif
