/* The loops for one kind of element. arithmetic.kernel.c includes it for each, with these defined:
 * KIND (the prefix of its names), REAL, VECTOR (vf or vd), WIDTH (numbers in a vector) and IN_LANES. */
#define OWN(name) RS_PASTE(KIND, name)
#define V(name) RS_PASTE(VECTOR, name)
#define LANES ((size_t)(IN_LANES ? WIDTH : 1))

RS_INLINE REAL *OWN(row)(const rs_block *block, size_t row) { return (REAL *)block->data + row * block->step * LANES; }

static void OWN(round_row)(const rs_rows *from, size_t row, REAL *out) {
    enum { SEGMENT = 256 };
    const rs_inputs *in = &from->inputs;
    for (size_t first = 0; first < in->count; first += SEGMENT) {
        double part[SEGMENT];
        size_t count = rs_min(SEGMENT, in->count - first);
        rs_inputs_read(in, row, first, count, part);
        for (size_t j = 0; j < count; j++)
            out[first + j] = (REAL)part[j];
    }
    memset(out + in->count, 0, (rs_round_up(in->count, RS_ALIGNMENT / sizeof *out) - in->count) * sizeof *out);
}

static void OWN(round)(const void *rows, size_t row) {
    const rs_rows *from = rows;
    OWN(round_row)(from, row, (REAL *)from->rounded + row * rs_round_up(from->inputs.count, RS_LANES));
}

/* Writes the first `count` rows of a square. */
RS_INLINE void OWN(store_rows)(const VECTOR square[WIDTH], size_t count, REAL *out, size_t step) {
#pragma GCC unroll 16
    for (size_t j = 0; j < WIDTH; j++)
        if (j < count)
            V(store)(out + j * step, square[j]);
}

static void OWN(read)(const rs_rows *from, const size_t *rows, const rs_block *out) {
    const REAL *rounded = from->rounded;
    size_t count = from->inputs.count, step = rs_round_up(count, RS_LANES);
    for (size_t i = 0; i < out->rows; i++, rows += LANES) {
        REAL *row = OWN(row)(out, i);
        if (!rounded && !from->inputs.codes && i + 1 < out->rows)
            rs_inputs_prefetch(&from->inputs, rows[1], 0, count);
        if (!rounded)
            OWN(round_row)(from, *rows, row);
        for (size_t j = 0; rounded && j < count; j += WIDTH) {
            VECTOR square[WIDTH];
#pragma GCC unroll 16
            for (size_t lane = 0; lane < LANES; lane++)
                square[lane] = V(load)(rounded + rows[lane] * step + j);
            /* The batch's next row; or if rows are short, one that a sequence needs a few steps from now. */
            if (!IN_LANES)
                __builtin_prefetch(rounded + (step > RS_BLOCK && i + 1 < out->rows ? rows[1] : *rows + 4) * step + j);
            if (IN_LANES)
                V(transpose)(square);
            OWN(store_rows)(square, IN_LANES ? count - j : 1, row + j * LANES, LANES);
        }
    }
}

RS_INLINE void OWN(add_row)(REAL *out, const REAL *from, size_t cols, bool add) {
    for (size_t j = 0; j < cols * LANES; j += WIDTH)
        V(store)(out + j, add ? V(load)(out + j) + V(load)(from + j) : V(load)(from + j));
}

static void OWN(add)(const rs_block *given, const rs_block *source, bool add) {
    const rs_block out = *given, from = *source;
    for (size_t i = 0; i < out.rows; i++)
        OWN(add_row)(OWN(row)(&out, i), OWN(row)(&from, i), out.cols, add);
}

#if IN_LANES
/* Networks in lanes have few categories, and each lane picks its own from among them all. */
RS_INLINE vf_bits OWN(has_code)(const uint32_t *codes, size_t code) {
    vf_bits each;
    memcpy(&each, codes, sizeof each);
    return each == (int32_t)code;
}

static void OWN(look_up)(const rs_block *given, const rs_block *source, const uint32_t *codes) {
    const rs_block out = *given, table = *source;
    for (size_t i = 0; i < out.rows; i++, codes += LANES) {
        vf *sums = (vf *)OWN(row)(&out, i);
        for (size_t j = 0; j < out.cols; j++) {
            const vf *column = (const vf *)table.data + j;
            vf picked = *column;
            for (size_t code = 1; code < table.rows; code++)
                picked = vf_select(OWN(has_code)(codes, code), column[code * table.step], picked);
            sums[j] += picked;
        }
    }
}

static void OWN(add_by_code)(const rs_block *given, size_t first, const rs_block *source, const uint32_t *codes) {
    const rs_block table = *given, from = *source;
    for (size_t i = 0; i < from.rows; i++, codes += LANES) {
        for (size_t at = 0; at < table.rows; at++) {
            vf *row = (vf *)OWN(row)(&table, at), *added = (vf *)OWN(row)(&from, i);
            vf_bits chosen = OWN(has_code)(codes, first + at);
            for (size_t j = 0; j < from.cols; j++)
                row[j] = vf_select(chosen, row[j] + added[j], row[j]);
        }
    }
}
#else
static void OWN(look_up)(const rs_block *out, const rs_block *table, const uint32_t *codes) {
    for (size_t i = 0; i < out->rows; i++)
        OWN(add_row)(OWN(row)(out, i), OWN(row)(table, codes[i]), out->cols, true);
}

static void OWN(add_by_code)(const rs_block *table, size_t first, const rs_block *from, const uint32_t *codes) {
    for (size_t i = 0; i < from->rows; i++)
        if (codes[i] - first < table->rows)
            OWN(add_row)(OWN(row)(table, codes[i] - first), OWN(row)(from, i), from->cols, true);
}
#endif

/* The rows that follow one another without a gap. */
RS_INLINE size_t OWN(unbroken)(const rs_block *block) { return block->cols == block->step ? block->rows : 1; }

static void OWN(activate)(const rs_activation *f, const rs_block *sums) {
    for (size_t i = 0, rows = OWN(unbroken)(sums); i < sums->rows; i += rows)
        V(activate)(f, OWN(row)(sums, i), rows * sums->cols * LANES);
}

static void OWN(times_derivative)(const rs_activation *f, const rs_block *states, const rs_block *errors) {
    for (size_t i = 0, rows = OWN(unbroken)(errors); i < errors->rows; i += rows)
        V(times_derivative)(f, OWN(row)(states, i), OWN(row)(errors, i), rows * errors->cols * LANES);
}

/* Gives each output the greatest, or the sum in order, of its softmax's values. Padding goes with the last. */
RS_INLINE void OWN(over_groups)(const rs_outputs *o, const REAL *values, bool greatest, REAL *out) {
    const rs_model *model = &o->problem->model;
    for (size_t i = 0; i < o->states.rows; i++) {
        for (size_t group = 0, first = i * o->states.cols; group < model->group_count; group++) {
            REAL found[LANES];
            size_t end = first + model->groups[group];
            memcpy(found, values + first * LANES, sizeof found);
            for (const REAL *x = values + (first + 1) * LANES; x < values + end * LANES; x += LANES)
                for (size_t lane = 0; lane < LANES; lane++)
                    found[lane] = !greatest ? found[lane] + x[lane] : x[lane] > found[lane] ? x[lane] : found[lane];
            for (end = group + 1 < model->group_count ? end : (i + 1) * o->states.cols; first < end; first++)
                for (size_t lane = 0; lane < LANES; lane++)
                    out[first * LANES + lane] = found[lane];
        }
    }
}

/* Each of these two turns sums into states, and leaves their cross-entropies in `spare`. */
static void OWN(softmax)(const rs_outputs *o, size_t count) {
    REAL *states = (REAL *)o->states.data, *logits = o->errors, *spare = o->spare;
    OWN(over_groups)(o, states, true, spare);
    for (size_t i = 0; i < count; i += WIDTH) {
        VECTOR logit = V(load)(states + i) - V(load)(spare + i);
        V(store)(logits + i, logit);
        V(store)(states + i, V(exp)(V(max)(V(all)(-40), logit)));
    }
    OWN(over_groups)(o, states, false, spare);
    for (size_t i = 0; i < count; i += WIDTH) {
        VECTOR total = V(load)(spare + i);
        V(store)(states + i, V(load)(states + i) / total);
        V(store)(spare + i, V(load)((const REAL *)o->targets + i) * (V(log)(total) - V(load)(logits + i)));
    }
}

/* For a sum z the loss is max(z, 0) - t z - log max(y, 1 - y), which holds however large z is. */
static void OWN(logistic)(const rs_outputs *o, const rs_activation *f, size_t count) {
    REAL *states = (REAL *)o->states.data, *spare = memcpy(o->spare, states, count * sizeof *states);
    V(activate)(f, states, count);
    for (size_t i = 0; i < count; i += WIDTH) {
        VECTOR z = V(load)(spare + i), y = V(load)(states + i), t = V(load)((const REAL *)o->targets + i);
        V(store)(spare + i, V(fma)(-t, z, V(max)(V(all)(0), z)) - V(log)(V(max)(y, 1 - y)));
    }
}

/* From derivatives e by a softmax's states y to those by its sums: y (e - sum e y). */
static void OWN(through_softmax)(const rs_outputs *o, size_t count) {
    REAL *states = (REAL *)o->states.data, *errors = o->errors, *spare = o->spare;
    for (size_t i = 0; i < count; i += WIDTH)
        V(store)(errors + i, V(load)(errors + i) * V(load)(states + i));
    OWN(over_groups)(o, errors, false, spare);
    for (size_t i = 0; i < count; i += WIDTH)
        V(store)(errors + i, V(fma)(-V(load)(states + i), V(load)(spare + i), V(load)(errors + i)));
}

static void OWN(score)(const rs_outputs *o) {
    const rs_activation *f = rs_model_output(&o->problem->model)->activation;
    const bool squared = o->problem->squared;
    const size_t width = o->states.cols * LANES, count = o->states.rows * width;
    const REAL *targets = o->targets, *entropies = o->spare, factor = (REAL)(squared ? 2 * o->factor : o->factor);
    const VECTOR margin = V(all)((REAL)o->problem->margin);
    const VECTOR negligible =
        V(max)(margin, V(all)((REAL)0x1p-40)); /* Less could lead to subnormals, which are slow. */
    REAL *states = (REAL *)o->states.data, *errors = o->errors;
    double *losses = o->losses;
    if (f->kind == RS_SOFTMAX)
        OWN(softmax)(o, count);
    else if (squared)
        V(activate)(f, states, count);
    else
        OWN(logistic)(o, f, count);
    for (size_t row = 0; row < count; row += width) {
        for (size_t i = row; i < row + width; i += WIDTH) {
            VECTOR residual = V(load)(states + i) - V(load)(targets + i), size = V(abs)(residual);
            VECTOR loss = squared ? residual * residual : V(load)(entropies + i);
            V(add_to)(losses + i - row, V(unless_less)(loss, size, margin));
            V(store)(errors + i, V(unless_less)(factor * residual, size, negligible));
        }
    }
    if (squared && f->kind == RS_SOFTMAX)
        OWN(through_softmax)(o, count);
    else if (squared)
        V(times_derivative)(f, states, errors, count);
}

/* The transpose of the square from row i and column j, with zeros for any rows that the block lacks. */
RS_INLINE void OWN(load_transposed)(const rs_block *from, size_t i, size_t j, VECTOR square[WIDTH]) {
    const REAL *first = OWN(row)(from, i) + j;
    if (i + WIDTH <= from->rows) {
#pragma GCC unroll 16
        for (size_t k = 0; k < WIDTH; k++, first += from->step)
            square[k] = V(load)(first);
    } else {
#pragma GCC unroll 16
        for (size_t k = 0; k < WIDTH; k++)
            square[k] = i + k < from->rows ? V(load)(first + k * from->step) : V(all)(0);
    }
    V(transpose)(square);
}

static void OWN(transpose)(const rs_block *source, const rs_block *given) {
    const rs_block from = *source, out = *given;
    for (size_t i = 0; i < out.cols; i += WIDTH) {
        for (size_t j = 0; j < out.rows; j += WIDTH) {
            VECTOR square[WIDTH];
            OWN(load_transposed)(&from, i, j, square);
            OWN(store_rows)(square, out.rows - j, OWN(row)(&out, j) + i, out.step);
        }
    }
}

static void OWN(times_transpose)(const rs_block *row, const rs_block *source, const rs_block *out, bool add) {
    const rs_block weights = *source;
    const REAL *scalars = OWN(row)(row, 0);
    REAL *sums = OWN(row)(out, 0);
    for (size_t j = 0, depth = row->cols, cols = out->cols; j < depth; j += WIDTH, add = true) {
        for (size_t i = 0; i < cols; i += WIDTH) {
            VECTOR square[WIDTH], sum = add ? V(load)(sums + i) : V(all)(0);
            OWN(load_transposed)(&weights, i, j, square);
#pragma GCC unroll 16
            for (size_t k = 0; k < WIDTH; k++)
                if (j + k < depth)
                    sum = V(fma)(V(all)(scalars[j + k]), square[k], sum);
            V(store)(sums + i, sum);
        }
    }
}

static void OWN(import)(const double *from, size_t stride, size_t units, const rs_block *out, size_t lane) {
    for (size_t first = 0; first < out->rows; first += RS_LANES)
        for (size_t u = 0; u < units; u++)
            for (size_t k = first; k < rs_min(first + RS_LANES, out->rows); k++)
                OWN(row)(out, k)[u * LANES + lane] = (REAL)from[u * stride + k];
}

static void OWN(export)(const rs_block *from, size_t lane, size_t units, double *out, size_t stride) {
    for (size_t first = 0; first < from->rows; first += RS_LANES)
        for (size_t u = 0; u < units; u++)
            for (size_t k = first; k < rs_min(first + RS_LANES, from->rows); k++)
                out[u * stride + k] = OWN(row)(from, k)[u * LANES + lane];
}

#undef OWN
#undef V
#undef LANES
#undef KIND
#undef REAL
#undef VECTOR
#undef WIDTH
#undef IN_LANES
