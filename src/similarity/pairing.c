#include "similarity/pairing.h"

#include "base/each.h"
#include "base/sizes.h"

#include <math.h>

enum { BAND = 64, STEP = 32 }; /* So that both rows and columns are taken in runs. */

static void blank_rows(size_t first, size_t end, size_t size, double *scores) {
    for (size_t i = first; i < end; i++)
        for (size_t j = 0; j < size; j++)
            scores[i * size + j] = i == j ? scores[i * size + j] : NAN;
}

static void mirror_rows(size_t first, size_t end, size_t size, double *scores) {
    for (size_t left = 0; left < end; left += STEP)
        for (size_t i = first; i < end; i++)
            for (size_t j = left; j < rs_min(left + STEP, i); j++)
                scores[i * size + j] = scores[j * size + i];
}

void rs_pairing_complete(const rs_pairing *p, double *scores) {
    if (!p->single && !p->paired)
        return;
#pragma omp parallel for schedule(dynamic) if (p->first * p->second > 4 * (size_t)RS_PARALLEL_SIZE)
    for (size_t band = 0; band < p->first; band += BAND) {
        size_t end = rs_min(band + BAND, p->first);
        if (p->paired)
            blank_rows(band, end, p->second, scores);
        else
            mirror_rows(band, end, p->second, scores);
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
