#include "similarity/pairing.h"

#include "base/memory.h"
#include "similarity/each.h"

#include <math.h>

void rs_pairing_complete(const rs_pairing *p, double *scores) {
    enum { BAND = 16 }; /* So that each column is read in runs. */
    if (!p->single && !p->paired)
        return;
#pragma omp parallel for schedule(dynamic) if (p->first * p->second > 4 * (size_t)RS_PARALLEL_SIZE)
    for (size_t band = 0; band < p->first; band += BAND) {
        size_t end = rs_min(band + BAND, p->first);
        for (size_t j = 0; j < (p->paired ? p->second : end); j++)
            for (size_t i = band; i < end; i++)
                if (!rs_pair_wanted(p, i, j))
                    scores[i * p->second + j] = p->paired ? NAN : scores[j * p->second + i];
    }
}

double rs_pairing_work(const rs_pairing *pairing) {
    double per_pair = 0;
    for (size_t s = 0; s < rs_member_count(pairing); s++)
        per_pair += (double)rs_source_width(&pairing->sources[s]) + 16;
    return per_pair * (double)rs_pair_count(rs_point_count(pairing));
}

rs_status rs_each_member(const rs_pairing *pairing, double work, rs_status (*step)(void *, size_t), void *context) {
    size_t members = rs_member_count(pairing);
    return rs_each(members, work > RS_TEAM_WORK && members >= (size_t)rs_threads(), step, context);
}
