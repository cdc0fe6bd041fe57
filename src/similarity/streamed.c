/* Pearson's r, the cosine, their whitened forms, CKA and Churchland's measure, from sums over tiles of distances.
 * streamed.h has the formulas, and lua/repspace/similarity/measures/ each measure's weights and source. */
#include "similarity/streamed.h"

#include "base/each.h"
#include "base/memory.h"
#include "similarity/pair_sums.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A member's own sums: of its shifted distances, of their squares, and then those of each row, if they are wanted. */
enum { SUM, SQUARES, ROW_SUMS };

typedef struct {
    rs_distances distances;
    double shift;     /* Near the mean, so that nothing cancels when the mean is taken out. */
    double bandwidth; /* 0 for none. */
} member;

/* What a score needs of a member, kept together since every pair reads it. */
typedef struct {
    double mean, excess, inverse_length; /* `excess` is the mean less the shift. */
} moments;

typedef struct {
    const rs_pairing *pairing;
    rs_inner_product product;
    member *members;
    moments *moments;
    size_t points, side, strips; /* A piece is a square tile, or a strip of one. */
    rs_pair_sums spec;
    double *member_sums, *scores;
    rs_arena arena;
} stream;

/* Writes a tile's wanted distances with no gaps, and zeros up to a whole vector. Returns how many there are. */
static size_t read_tile(const member *m, rs_tile tile, size_t stride, double *values) {
    rs_distances_tile(&m->distances, tile, values, stride);
    size_t count = tile.height * stride;
    if (tile.width < stride || rs_tile_start(tile, tile.height - 1) > 0) {
        count = 0;
        for (size_t r = 0; r < tile.height; r++) {
            size_t start = rs_tile_start(tile, r);
            memmove(values + count, values + r * stride + start, (tile.width - start) * sizeof *values);
            count += tile.width - start;
        }
        memset(values + count, 0, (rs_round_up(count, RS_SUM_LANES) - count) * sizeof *values);
    }
    if (m->bandwidth > 0)
        rs_sums_kernels()->gaussian(values, rs_round_up(count, RS_SUM_LANES), m->bandwidth);
    return count;
}

static rs_tile tile_of(const stream *s, size_t piece) {
    rs_tile tile = rs_tile_at(s->points, s->side, piece / s->strips);
    size_t height = s->side / s->strips, above = rs_min(piece % s->strips * height, tile.height);
    tile.row += above;
    tile.height = rs_min(height, tile.height - above);
    return tile;
}

static size_t fill_shifted(const void *context, size_t index, size_t piece, double *values, double *member_sums) {
    const stream *s = context;
    const member *m = &s->members[index];
    const rs_sums_kernel *kernel = rs_sums_kernels();
    rs_tile tile = tile_of(s, piece);
    size_t count = tile.height ? read_tile(m, tile, s->side, values) : 0, length = rs_round_up(count, RS_SUM_LANES);
    for (size_t k = count; k < length; k++)
        values[k] = m->shift;
    kernel->shift(values, length, m->shift, member_sums ? member_sums : (double[ROW_SUMS]){0});
    for (size_t r = 0; member_sums && s->product.rows != 0 && r < tile.height; r++) {
        size_t start = rs_tile_start(tile, r);
        double total = kernel->add_to_columns(values, tile.width - start, member_sums + ROW_SUMS + tile.col + start);
        member_sums[ROW_SUMS + tile.row + r] += total;
        values += tile.width - start;
    }
    return length;
}

static size_t fill_thresholded(const void *context, size_t index, size_t piece, double *values, double *member_sums) {
    (void)member_sums;
    const stream *s = context;
    rs_tile tile = tile_of(s, piece);
    size_t length = tile.height ? rs_round_up(read_tile(&s->members[index], tile, s->side, values), RS_SUM_LANES) : 0;
    rs_sums_kernels()->zero_small(values, length, s->members[index].distances.noise);
    return length;
}

static rs_status open_member(void *context, size_t index) {
    stream *s = context;
    member *m = &s->members[index];
    rs_status status = rs_distances_open(&s->pairing->sources[index], &m->distances);
    if (status != RS_OK)
        return status;
    if (s->product.bandwidths) {
        m->bandwidth = ldexp(s->product.bandwidths[index], -m->distances.exponent);
        m->distances.finite &= m->bandwidth > m->distances.noise;
        m->distances.noise = m->distances.noise / m->bandwidth + DBL_EPSILON;
    }
    double values[RS_TILE_STEP * RS_TILE_STEP];
    size_t count = read_tile(m, rs_tile_at(s->points, RS_TILE_STEP, 0), RS_TILE_STEP, values);
    for (size_t k = 0; k < count; k++)
        m->shift += values[k];
    m->shift /= (double)count;
    return RS_OK;
}

static rs_status open_stream(stream *s) {
    size_t members = rs_member_count(s->pairing), piece = rs_piece_length(s->pairing);
    s->points = rs_point_count(s->pairing);
    s->side = piece >= 16384 && s->points > 512 ? 128 : piece >= 4096 && s->points > 64 ? 64 : 32;
    s->strips = rs_pair_count(s->points) <= piece ? 1 : rs_blocks(s->side * s->side, piece);
    size_t capacity = s->side * s->side / s->strips;
    size_t longest = rs_min(capacity, rs_round_up(rs_pair_count(s->points), RS_SUM_LANES));
    s->spec =
        (rs_pair_sums){s->pairing,
                       .pieces = rs_tile_count(s->points, s->side) * s->strips,
                       .longest = longest,
                       .overrun = capacity - longest,
                       .sums_per_member = ROW_SUMS + (s->product.rows != 0 ? rs_round_up(s->points, RS_SUM_LANES) : 0),
                       .work = rs_pairing_work(s->pairing),
                       .fill = fill_shifted,
                       .context = s};
    s->members = rs_arena_zeros(&s->arena, members, sizeof *s->members);
    s->moments = rs_arena_take(&s->arena, members, sizeof *s->moments);
    s->member_sums = rs_arena_take(&s->arena, members * s->spec.sums_per_member, sizeof *s->member_sums);
    double work = s->spec.work * 32 / (double)s->points + 8000.0 * (double)members;
    return s->arena.failed ? RS_NO_MEMORY : rs_each_member(s->pairing, work, open_member, s);
}

static void close_stream(stream *s) {
    for (size_t k = 0; s->members && k < rs_member_count(s->pairing); k++)
        rs_distances_close(&s->members[k].distances);
    rs_arena_release(&s->arena);
}

static inline double inner_product(const stream *s, size_t a, size_t b, double shifted) {
    const double *u = s->member_sums + a * s->spec.sums_per_member, *v = s->member_sums + b * s->spec.sums_per_member;
    const moments *x = &s->moments[a], *y = &s->moments[b];
    double rows = s->product.rows != 0
                      ? rs_sums_kernels()->dot(u + ROW_SUMS, v + ROW_SUMS, s->spec.sums_per_member - ROW_SUMS)
                      : 0;
    return shifted - x->excess * y->excess * (double)rs_pair_count(s->points) - s->product.rows * rows +
           s->product.means * (x->mean * y->mean);
}

/* A length counts only if it stands clear of the round-off in the distances, and of that in the sums. */
static void find_length(const stream *s, size_t index) {
    member *m = &s->members[index];
    double *member_sums = s->member_sums + index * s->spec.sums_per_member, pairs = (double)rs_pair_count(s->points);
    s->moments[index] = (moments){.mean = m->shift + member_sums[SUM] / pairs, .excess = member_sums[SUM] / pairs};
    for (size_t i = 0; s->product.rows != 0 && i < s->points; i++)
        member_sums[ROW_SUMS + i] -= 2 * member_sums[SUM] / (double)s->points;
    double squared = inner_product(s, index, index, member_sums[SQUARES]), noise = m->distances.noise;
    bool clear = squared > pairs * noise * noise && squared > 64 * DBL_EPSILON * member_sums[SQUARES];
    s->moments[index].inverse_length = m->distances.finite && clear ? 1 / sqrt(squared) : NAN;
}

static double clamp(double x, double low, double high) { return x < low ? low : x > high ? high : x; }

static rs_status finish_cosines(void *context, size_t i) {
    const stream *s = context;
    const rs_pairing *p = s->pairing;
    double *scores = s->scores + i * p->second;
    for (size_t j = p->single || p->paired ? i : 0; j < (p->paired ? i + 1 : p->second); j++) {
        size_t other = rs_second_start(p) + j;
        double scale = s->moments[i].inverse_length * s->moments[other].inverse_length;
        double cosine = inner_product(s, i, other, scores[j]) * scale;
        scores[j] = fabs(cosine) > 1 - 4 * DBL_EPSILON ? copysign(1, cosine) : cosine;
    }
    return RS_OK;
}

rs_status rs_score_cosines(const rs_pairing *p, rs_inner_product product, double *scores, double *means,
                           double *lengths) {
    stream s = {.pairing = p, .product = product, .scores = scores};
    rs_status status = open_stream(&s);
    s.spec.accumulate = rs_sums_kernels()->products;
    if (status == RS_OK)
        status = rs_pair_sums_run(&s.spec, scores, s.member_sums);
    for (size_t k = 0; status == RS_OK && k < rs_member_count(p); k++)
        find_length(&s, k);
    for (size_t k = 0; status == RS_OK && means && lengths && k < rs_member_count(p); k++) {
        const rs_distances *distances = &s.members[k].distances;
        means[k] = distances->finite ? ldexp(s.moments[k].mean, distances->exponent) : 0;
        lengths[k] =
            isnan(s.moments[k].inverse_length) ? 0 : ldexp(1 / s.moments[k].inverse_length, distances->exponent);
    }
    if (status == RS_OK)
        status = rs_each(p->first, p->first * p->second > RS_PARALLEL_SIZE, finish_cosines, &s);
    close_stream(&s);
    return status;
}

/* What a member's distances are to be divided by. */
static double weight_of(stream *s, size_t index, bool scaled) {
    const member *m = &s->members[index];
    find_length(s, index);
    double mean = s->moments[index].mean;
    if (!m->distances.finite || m->distances.negative || !(mean > m->distances.noise))
        return NAN;
    return scaled ? mean : ldexp(1, (int)clamp(s->members[0].distances.exponent - m->distances.exponent, -1e3, 1e3));
}

rs_status rs_score_churchland(const rs_pairing *p, bool scaled, double *scores) {
    stream s = {.pairing = p};
    double *weights = rs_arena_take(&s.arena, rs_member_count(p), sizeof *weights);
    rs_status status = open_stream(&s);
    if (status == RS_OK)
        status = rs_pair_sums_run(&s.spec, NULL, s.member_sums);
    for (size_t k = 0; status == RS_OK && k < rs_member_count(p); k++)
        weights[k] = weight_of(&s, k, scaled);
    s.spec.fill = fill_thresholded;
    s.spec.accumulate = rs_sums_kernels()->relative_differences;
    s.spec.weights = weights;
    if (status == RS_OK)
        status = rs_pair_sums_run(&s.spec, scores, s.member_sums);
    for (size_t i = 0; status == RS_OK && i < p->first; i++)
        for (size_t j = 0; j < p->second; j++) {
            double *score = &scores[i * p->second + j];
            *score = isnan(weights[i] + weights[rs_second_start(p) + j])
                         ? NAN
                         : clamp(1 - *score / (double)rs_pair_count(s.points), 0, 1);
        }
    close_stream(&s);
    return status;
}
