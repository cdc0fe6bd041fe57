/* The product for one type. product.kernel.c includes it for each, with these defined:
 * REAL, VECTOR (such as vf), WIDTH (lanes), and MAX_ROWS and MAX_VECTORS (the largest tile). */
#define TYPED(name) RS_PASTE(VECTOR, name)

/* Inlined with constant sizes, so that the sums stay in registers. */
RS_INLINE void TYPED(tile)(const rs_product *p, size_t row, size_t col, const int rows, const int vectors) {
    const REAL *scalars = (const REAL *)p->scalars + row * p->row_step;
    const REAL *from = (const REAL *)p->vectors + col;
    REAL *out = (REAL *)p->out + row * p->out_step + col;
    const size_t out_step = p->out_step;
    VECTOR sums[MAX_ROWS][MAX_VECTORS];
    UNROLLED for (int i = 0; i < rows; i++) {
        UNROLLED for (int j = 0; j < vectors; j++) {
            sums[i][j] = p->add ? TYPED(load)(out + i * out_step + j * WIDTH) : (VECTOR){0};
        }
    }
    for (size_t k = p->depth; k > 0; k--, scalars += p->depth_step, from += p->vector_step) {
        VECTOR loaded[MAX_VECTORS];
        UNROLLED for (int j = 0; j < vectors; j++) { loaded[j] = TYPED(load)(from + j * WIDTH); }
        __builtin_prefetch(from + LOOK_AHEAD * p->vector_step);
        UNROLLED for (int i = 0; i < rows; i++) {
            VECTOR scalar = TYPED(all)(scalars[i * p->row_step]);
            UNROLLED for (int j = 0; j < vectors; j++) { sums[i][j] = TYPED(fma)(scalar, loaded[j], sums[i][j]); }
        }
    }
    UNROLLED for (int i = 0; i < rows; i++) {
        UNROLLED for (int j = 0; j < vectors; j++) { TYPED(store)(out + i * out_step + j * WIDTH, sums[i][j]); }
    }
}

/* All the rows of some columns, in tiles of nearly equal height, since a short one would leave the FMA units idle. */
RS_INLINE void TYPED(strip)(const rs_product *p, size_t col, const int vectors) {
    const size_t most = rs_min(MAX_ROWS, MOST_SUMS / vectors);
    for (size_t row = 0, left = p->rows; left > 0;) {
        size_t height = left <= most ? left : left < 2 * most ? (left + 1) / 2 : most;
        UNROLLED for (int rows = 1; rows <= MAX_ROWS; rows++) {
            if (height == (size_t)rows && height <= most)
                TYPED(tile)(p, row, col, rows, vectors);
        }
        row += height;
        left -= height;
    }
}

/* Some columns of a product with one row, or with a depth of one. The side that is one wide stays in registers. */
RS_INLINE void TYPED(thin_strip)(const rs_product *p, size_t col, const int vectors) {
    const REAL *scalars = p->scalars, *from = (const REAL *)p->vectors + col;
    REAL *out = (REAL *)p->out + col;
    VECTOR held[ROW_VECTORS];
    if (p->rows > 1) {
        UNROLLED for (int j = 0; j < vectors; j++) { held[j] = TYPED(load)(from + j * WIDTH); }
        for (size_t i = p->rows; i > 0; i--, scalars += p->row_step, out += p->out_step) {
            VECTOR scalar = TYPED(all)(*scalars);
            UNROLLED for (int j = 0; j < vectors; j++) {
                TYPED(store)(out + j * WIDTH, TYPED(fma)(scalar, held[j], TYPED(load)(out + j * WIDTH)));
            }
        }
        return;
    }
    UNROLLED for (int j = 0; j < vectors; j++) { held[j] = p->add ? TYPED(load)(out + j * WIDTH) : (VECTOR){0}; }
    for (size_t k = p->depth; k > 0; k--, scalars += p->depth_step, from += p->vector_step) {
        VECTOR scalar = TYPED(all)(*scalars);
        UNROLLED for (int j = 0; j < vectors; j++) {
            held[j] = TYPED(fma)(scalar, TYPED(load)(from + j * WIDTH), held[j]);
        }
    }
    UNROLLED for (int j = 0; j < vectors; j++) { TYPED(store)(out + j * WIDTH, held[j]); }
}

static void TYPED(thin_product)(const rs_product *given) {
    const rs_product p = *given;
    for (size_t col = 0, left = p.cols / WIDTH; left > 0;) {
        size_t width = left <= ROW_VECTORS ? left : left < 2 * (size_t)ROW_VECTORS ? (left + 1) / 2 : ROW_VECTORS;
        UNROLLED for (int vectors = 1; vectors <= ROW_VECTORS; vectors++) {
            if (width == (size_t)vectors)
                TYPED(thin_strip)(&p, col, vectors);
        }
        col += width * WIDTH;
        left -= width;
    }
}

static void TYPED(product)(const rs_product *given) {
    if (given->rows == 1 || (given->rows > 1 && given->depth == 1 && given->add)) {
        TYPED(thin_product)(given);
        return;
    }
    const rs_product p = *given;
    size_t col = 0;
    for (; col + MAX_VECTORS * WIDTH <= p.cols; col += MAX_VECTORS * WIDTH)
        TYPED(strip)(&p, col, MAX_VECTORS);
    /* What is left is a whole number of lines. */
    UNROLLED for (int vectors = 1; vectors < MAX_VECTORS; vectors++) {
        if (vectors * RS_VECTOR_BYTES % 64 == 0 && col + vectors * WIDTH == p.cols)
            TYPED(strip)(&p, col, vectors);
    }
}

#undef TYPED
#undef REAL
#undef VECTOR
#undef WIDTH
#undef MAX_ROWS
#undef MAX_VECTORS
