#include "random/random.h"

#include "base/elementary.h"
#include "base/threads.h"

#include <Random123/philox.h>
#include <math.h>
#include <stdbool.h>

typedef struct {
    uint64_t first, second;
} bits;

static inline bits bits_at(const rs_random *random, uint64_t position) {
    philox4x32_key_t key = {{(uint32_t)random->key, (uint32_t)(random->key >> 32)}};
    philox4x32_ctr_t counter = {
        {(uint32_t)position, (uint32_t)(position >> 32), (uint32_t)random->stream, (uint32_t)(random->stream >> 32)}};
    philox4x32_ctr_t out = philox4x32(counter, key);
    return (bits){out.v[0] | (uint64_t)out.v[1] << 32, out.v[2] | (uint64_t)out.v[3] << 32};
}

static double unit(uint64_t word) { return (double)(int64_t)(word >> 11) * 0x1p-53; }

rs_random rs_random_seed(int64_t seed) { return (rs_random){.key = (uint64_t)seed}; }

rs_random rs_random_fork(rs_random parent, uint64_t name) {
    parent.stream = ~parent.stream; /* Or a child's key would be one of its parent's draws. */
    bits child = bits_at(&parent, name);
    return (rs_random){.key = child.first, .stream = child.second};
}

rs_random rs_random_fork_text(rs_random parent, const char *name, size_t length) {
    rs_random child = rs_random_fork(parent, length);
    for (size_t i = 0; i < length; i++)
        child = rs_random_fork(child, (unsigned char)name[i]);
    return child;
}

double rs_random_uniform(rs_random *random) { return unit(bits_at(random, random->position++).first); }

/* Box and Muller's method. */
static double normal_radius(bits drawn) { return sqrt(-2 * rs_log(1 - unit(drawn.first))); }

double rs_random_normal(rs_random *random) {
    bits drawn = bits_at(random, random->position++);
    return normal_radius(drawn) * rs_cospi(2 * unit(drawn.second));
}

size_t rs_random_below(rs_random *random, size_t limit) {
    /* The bias is under limit / 2^64. */
    return (size_t)(((__uint128_t)bits_at(random, random->position++).first * limit) >> 64);
}

void rs_random_permutation(rs_random *random, size_t *order, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t j = rs_random_below(random, i + 1);
        order[i] = j == i ? i : order[j];
        order[j] = i;
    }
}

static void fill(rs_random *random, bool normal, double offset, double scale, double *out, size_t count) {
    enum { PARALLEL_PAIRS = 4096 };
    size_t pairs = (count + 1) / 2;
#pragma omp parallel for if (pairs > PARALLEL_PAIRS)
    for (size_t i = 0; i < pairs; i++) {
        if (rs_cancelled())
            continue;
        bits drawn = bits_at(random, random->position + i);
        double first = unit(drawn.first);
        double second = unit(drawn.second);
        if (normal) {
            double radius = normal_radius(drawn);
            first = radius * rs_cospi(2 * second);
            second = radius * rs_sinpi(2 * second);
        }
        out[2 * i] = offset + scale * first;
        if (2 * i + 1 < count)
            out[2 * i + 1] = offset + scale * second;
    }
    random->position += pairs;
}

void rs_random_fill_uniform(rs_random *random, double low, double high, double *out, size_t count) {
    fill(random, false, low, high - low, out, count);
}

void rs_random_fill_normal(rs_random *random, double mean, double sd, double *out, size_t count) {
    fill(random, true, mean, sd, out, count);
}
