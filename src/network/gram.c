#include "network/gram.h"

#include "base/memory.h"
#include "base/threads.h"
#include "network/product.h"
#include "network/start.h"
#include "network/vector.h"

#include <math.h>
#include <string.h>

/* Inputs are taken RUN at a time. Packed, a run is panels of PANEL samples, each with one input after another. */
enum { RUN = 2 * RS_DRAW, PANEL = 32 };

/* A sample whose squared length lies within the basis but for this share adds nothing to it. */
static const double NEGLIGIBLE = 1e-11;

/* One run of a sample's centred part or, just past the last sample, of the centre. Zeros fill what is left. */
static void read_run(const rs_inputs *inputs, size_t row, size_t first, double out[RUN]) {
    size_t count = row > inputs->x.rows ? 0 : rs_min(RUN, inputs->count - first);
    if (row < inputs->x.rows)
        rs_inputs_read(inputs, row, first, count, out);
    else
        for (size_t j = 0; j < count; j++)
            out[j] = rs_inputs_centre(inputs, first + j);
    memset(out + count, 0, (RUN - count) * sizeof *out);
}

static size_t panel_width(size_t padded, size_t row) { return rs_min(PANEL, padded - row / PANEL * PANEL); }

static void put_in_panel(const double run[RUN], size_t row, size_t padded, double *panels) {
    double *to = panels + row / PANEL * PANEL * RUN + row % PANEL;
    size_t width = panel_width(padded, row);
    for (size_t j = 0; j < RUN; j++)
        to[j * width] = run[j];
}

/* out += runs times the panel that starts at sample `first`. */
static void multiply_panel(const double *runs, size_t count, const double *panels, size_t first, size_t padded,
                           double *out) {
    size_t width = panel_width(padded, first);
    rs_multiply()->doubles(
        &(rs_product){count, RUN, width, runs, RUN, 1, panels + first * RUN, width, out + first, padded, true});
}

/* The lower triangle. */
static void sum_gram(const rs_inputs *inputs, size_t padded, double *runs, double *panels, double *gram) {
    for (size_t first = 0; first < inputs->count && !rs_cancelled(); first += RUN) {
        for (size_t row = 0; row < padded; row++) {
            read_run(inputs, row, first, runs + row * RUN);
            put_in_panel(runs + row * RUN, row, padded, panels);
        }
#pragma omp parallel for schedule(dynamic) if (padded > 512)
        for (size_t row = 0; row < padded; row += PANEL)
            multiply_panel(runs + row * RUN, padded - row, panels, row, padded, gram + row * padded);
    }
}

/* The row with the greatest share of itself outside the basis so far, or `count` if none has enough. */
static size_t choose_pivot(const double *gram, const double *outside, size_t count, size_t padded) {
    size_t pivot = count;
    double most = NEGLIGIBLE;
    for (size_t i = 0; i < count; i++) {
        if (outside[i] > most * gram[i * padded + i]) {
            most = outside[i] / gram[i * padded + i];
            pivot = i;
        }
    }
    return pivot;
}

static void factorise(const double *gram, size_t padded, double *outside, double *factor, rs_basis *basis) {
    size_t count = basis->factor.rows;
    size_t stride = rs_round_up(count, RS_LANES);
    for (size_t i = 0; i < count; i++)
        outside[i] = gram[i * padded + i];
    basis->rank = 0;
    for (size_t pivot; !rs_cancelled() && (pivot = choose_pivot(gram, outside, count, padded)) < count;) {
        size_t k = basis->rank++;
        double length = sqrt(outside[pivot]);
        basis->pivots[k] = pivot;
        outside[pivot] = -INFINITY;
#pragma omp parallel for if (count * k > RS_PARALLEL_SIZE)
        for (size_t i = 0; i < count; i++) {
            if (outside[i] == -INFINITY)
                continue;
            double known = rs_vector()->dot(factor + i * stride, factor + pivot * stride, rs_round_up(k, RS_LANES));
            double along = (gram[rs_max(i, pivot) * padded + rs_min(i, pivot)] - known) / length;
            factor[i * stride + k] = along;
            outside[i] -= along * along;
        }
        factor[pivot * stride + k] = length;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(rs_matrix_row(&basis->factor, i), factor + i * stride, count * sizeof *factor);
}

rs_status rs_gram_factor(const rs_inputs *inputs, rs_basis *basis) {
    size_t count = basis->factor.rows;
    size_t padded = rs_round_up(count, RS_LINE);
    rs_arena arena = {0};
    double *runs = rs_arena_take(&arena, padded, RUN * sizeof *runs);
    double *panels = rs_arena_take(&arena, padded, RUN * sizeof *panels);
    double *gram = rs_arena_zeros(&arena, padded, padded * sizeof *gram);
    double *factor = rs_arena_zeros(&arena, count, rs_round_up(count, RS_LANES) * sizeof *factor);
    double *outside = rs_arena_take(&arena, count, sizeof *outside);
    bool failed = arena.failed;
    if (!failed) {
        sum_gram(inputs, padded, runs, panels, gram);
        factorise(gram, padded, outside, factor, basis);
    }
    return rs_arena_finish(&arena);
}

/* Turns coordinates into the multiples of the pivots' rows that add up to the same vector. */
static void solve_for_pivots(const rs_basis *basis, double *values) {
    for (size_t k = basis->rank; k-- > 0;) {
        const double *row = rs_matrix_row(&basis->factor, basis->pivots[k]);
        values[k] /= row[k];
        for (size_t j = 0; j < k; j++)
            values[j] -= values[k] * row[j];
    }
}

rs_status rs_gram_expand(const rs_inputs *inputs, const rs_basis *basis, const rs_matrix *coordinates, rs_matrix *out) {
    size_t rank = basis->rank;
    rs_arena arena = {0};
    double *multiples = rs_arena_take(&arena, out->rows, rank * sizeof *multiples);
    double *runs = rs_arena_take(&arena, rank, RUN * sizeof *runs);
    double *sums = rs_arena_take(&arena, out->rows, RUN * sizeof *sums);
    bool failed = arena.failed;
    for (size_t i = 0; i < out->rows && !failed && !rs_cancelled(); i++)
        solve_for_pivots(basis, memcpy(multiples + i * rank, rs_matrix_row(coordinates, i), rank * sizeof *multiples));
    for (size_t first = 0; first < inputs->count && !failed && !rs_cancelled(); first += RUN) {
        for (size_t k = 0; k < rank; k++)
            read_run(inputs, basis->pivots[k], first, runs + k * RUN);
        rs_multiply()->doubles(&(rs_product){out->rows, rank, RUN, multiples, rank, 1, runs, RUN, sums, RUN, false});
        for (size_t i = 0; i < out->rows; i++)
            for (size_t j = 0; j < rs_min(RUN, inputs->count - first); j++)
                rs_matrix_row(out, i)[first + j] += sums[i * RUN + j];
    }
    return rs_arena_finish(&arena);
}

size_t rs_gram_packed_size(const rs_inputs *inputs) {
    return rs_round_up(inputs->x.rows, RS_LINE) * rs_round_up(inputs->count, RUN);
}

void rs_gram_pack(const rs_inputs *inputs, double *packed) {
    rs_inputs ranged = rs_inputs_by_range(inputs); /* Its centre is zero, so it pads with zeros. */
    size_t padded = rs_round_up(inputs->x.rows, RS_LINE);
#pragma omp parallel for
    for (size_t first = 0; first < inputs->count; first += RUN) {
        for (size_t row = 0; row < padded; row++) {
            double run[RUN];
            read_run(&ranged, row, first, run);
            put_in_panel(run, row, padded, packed + first * padded);
        }
    }
}

/* Draws one run of every unit's weights, and adds their squares to `squares`. */
static void draw_run(const rs_inputs *inputs, const rs_random *stream, size_t units, size_t first, double *draws,
                     double *squares) {
    bool has_gaps = inputs->varying < inputs->count || first + RUN > inputs->count;
    for (size_t u = 0; u < units; u++) {
        double *run = draws + u * RUN;
        rs_vector()->draw(stream, u, first, RUN, run);
        for (size_t j = 0; j < RUN && has_gaps; j++)
            if (first + j >= inputs->count || inputs->reach[first + j] == 0)
                run[j] = copysign(0, run[j]);
        squares[u] += rs_vector()->dot(run, run, RUN);
    }
}

rs_status rs_gram_start(const rs_inputs *inputs, const double *packed, const rs_layer *layer, rs_random network,
                        const rs_crew *crew, double *out) {
    size_t units = layer->units;
    size_t padded = rs_round_up(inputs->x.rows, RS_LINE);
    rs_random stream = rs_start_stream(network, 0);
    rs_arena arena = {0};
    double *draws = rs_arena_take(&arena, units, RUN * sizeof *draws);
    double *sums = rs_arena_zeros(&arena, units, padded * sizeof *sums);
    double *squares = rs_arena_zeros(&arena, units, sizeof *squares);
    bool failed = arena.failed;
    for (size_t first = 0; first < inputs->count && !failed && !rs_crew_stopped(crew); first += RUN) {
        draw_run(inputs, &stream, units, first, draws, squares);
        for (size_t row = 0; row < padded; row += PANEL)
            multiply_panel(draws, units, packed + first * padded, row, padded, sums);
    }
    for (size_t u = 0; u < units && !failed; u++) {
        rs_vector()->draw(&stream, u, 0, RS_DRAW, draws);
        rs_unit_start start = rs_start_unit(layer, inputs->varying, u, squares[u], draws[0]);
        for (size_t row = 0; row < inputs->x.rows; row++)
            out[row * units + u] = start.gain * sums[u * padded + row] + start.bias;
    }
    rs_arena_release(&arena);
    return failed ? RS_NO_MEMORY : RS_OK;
}
