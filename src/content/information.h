/* Informational content (Azhar 2016): class x and region y have the share p(x, y) log2(p(x, y) / (p(x) p(y))) of the
 * mutual information. A joint table has a row for each class and a column for each region, and holds counts or
 * probabilities, none negative and not all zero. */
#ifndef RS_INFORMATION_H
#define RS_INFORMATION_H
#include "content/random_table.h"

/* Each cell's share of the mutual information, in bits. A cell that is independent up to round-off has exactly 0.
 * Fails with RS_NO_MEMORY. */
rs_status rs_information_shares(const rs_matrix *joint, rs_matrix *shares);

/* For each region, the set of classes of greatest share: 1 in `chosen` (shaped like `joint`) marks its classes, and
 * `shares` gets its share. Of equal sets the smallest wins; if no share is positive the set is empty.
 * Fails with RS_NO_MEMORY. */
rs_status rs_information_best_sets(const rs_matrix *joint, rs_matrix *chosen, double *shares);

/* Each cell's likelihood-ratio statistic, G = 2 sum(O ln(O / E)), in the 2 x 2 table of its class against the rest and
 * its region against the rest; or 0 if the cell holds no more than expected. Unlike a share, it has about the same null
 * distribution in large cells and small. Fails with RS_NO_MEMORY. */
rs_status rs_information_likelihood_ratios(const rs_matrix *counts, rs_matrix *ratios);

/* For each row of `null`, draws a random table with the margins of `counts`: by permuting the classes of `blocks`, or
 * if that is NULL of the samples, and then the counts must be whole. The row gets the table's mutual information, the
 * greatest G of the cells that are not 0 in `tested`, each region's greatest share, and then each region's best set's
 * share. Fails with RS_NO_MEMORY or RS_CANCELLED. */
rs_status rs_information_null(const rs_matrix *counts, const rs_matrix *tested, const rs_table_blocks *blocks,
                              rs_random random, rs_matrix *null);
#endif
