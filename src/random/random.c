#include "random/random.h"

#include "base/sizes.h"
#include "base/threads.h"
#include "random/bits.h"

rs_random rs_random_seed(int64_t seed) { return (rs_random){.key = (uint64_t)seed}; }

rs_random rs_random_fork(rs_random parent, uint64_t name) {
    parent.stream = ~parent.stream; /* Or a child's key would be one of its parent's draws. */
    rs_bits child = rs_bits_at(&parent, name);
    return (rs_random){.key = child.first, .stream = child.second};
}

rs_random rs_random_fork_text(rs_random parent, const char *name, size_t length) {
    rs_random child = rs_random_fork(parent, length);
    for (size_t i = 0; i < length; i++)
        child = rs_random_fork(child, (unsigned char)name[i]);
    return child;
}

double rs_random_uniform(rs_random *random) { return rs_bits_unit(rs_bits_at(random, random->position++).first); }

size_t rs_random_below(rs_random *random, size_t limit) {
    /* The bias is under limit / 2^64. */
    return (size_t)(((__uint128_t)rs_bits_at(random, random->position++).first * limit) >> 64);
}

void rs_random_permutation(rs_random *random, size_t *order, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t j = rs_random_below(random, i + 1);
        order[i] = j == i ? i : order[j];
        order[j] = i;
    }
}

static void fill(rs_random *random, bool normal, double offset, double scale, double *out, size_t count) {
    enum { PARALLEL_COUNT = 1 << 14 };
#pragma omp parallel for if (count > PARALLEL_COUNT)
    for (size_t first = 0; first < count; first += RS_FILL_RUN) {
        if (rs_cancelled())
            continue;
        double run[RS_FILL_RUN];
        rs_fill_kernels()->run((rs_random){random->key, random->stream, random->position + first / 2}, normal, run);
        for (size_t i = 0; i < rs_min(RS_FILL_RUN, count - first); i++)
            out[first + i] = offset + scale * run[i];
    }
    random->position += (count + 1) / 2;
}

void rs_random_fill_uniform(rs_random *random, double low, double high, double *out, size_t count) {
    fill(random, false, low, high - low, out, count);
}

void rs_random_fill_normal(rs_random *random, double mean, double sd, double *out, size_t count) {
    fill(random, true, mean, sd, out, count);
}
