#include "io/array.h"

#include "base/sizes.h"
#include "base/threads.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum { BLOCK = 8192, BLOCKS_TOGETHER = 32, TILE = 32 };

static float float_of_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double from_half(uint16_t half) {
    uint32_t moved = (uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7fff) << 13;
    /* Scaling corrects the exponent's bias, for subnormal numbers too. Infinity and NaN keep a full exponent. */
    return float_of_bits(moved | ((half & 0x7c00) == 0x7c00 ? 0x7f800000 : 0)) * 0x1p112;
}

static double from_brain_float(uint16_t bits) { return float_of_bits((uint32_t)bits << 16); }

static double from_boolean(uint8_t byte) { return byte != 0; }

#define WIDEN(name, type, convert)                                                                                     \
    static void widen_##name(const void *in, size_t count, double *out) {                                              \
        for (size_t i = 0; i < count; i++) {                                                                           \
            type element;                                                                                              \
            memcpy(&element, (const char *)in + i * sizeof element, sizeof element);                                   \
            out[i] = convert(element);                                                                                 \
        }                                                                                                              \
    }
WIDEN(b1, uint8_t, from_boolean)
WIDEN(i1, int8_t, (double))
WIDEN(i2, int16_t, (double))
WIDEN(i4, int32_t, (double))
WIDEN(i8, int64_t, (double))
WIDEN(u1, uint8_t, (double))
WIDEN(u2, uint16_t, (double))
WIDEN(u4, uint32_t, (double))
WIDEN(u8, uint64_t, (double))
WIDEN(f2, uint16_t, from_half)
WIDEN(g2, uint16_t, from_brain_float)
WIDEN(f4, float, (double))
WIDEN(f8, double, (double))

bool rs_element_named(const char *name, rs_element *element) {
    static const struct {
        const char *name;
        void (*widen)(const void *, size_t, double *);
    } types[] = {{"b1", widen_b1}, {"i1", widen_i1}, {"i2", widen_i2}, {"i4", widen_i4}, {"i8", widen_i8},
                 {"u1", widen_u1}, {"u2", widen_u2}, {"u4", widen_u4}, {"u8", widen_u8}, {"f2", widen_f2},
                 {"g2", widen_g2}, {"f4", widen_f4}, {"f8", widen_f8}};
    for (size_t i = 0; (*name == '<' || *name == '>') && i < G_N_ELEMENTS(types); i++)
        if (strcmp(name + 1, types[i].name) == 0) {
            bool swapped = (*name == '<') != (G_BYTE_ORDER == G_LITTLE_ENDIAN);
            *element = (rs_element){(size_t)(name[2] - '0'), swapped, types[i].widen};
            return true;
        }
    return false;
}

static void swap_bytes(uint64_t *words, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        uint64_t word = words[i];
        if (size == 2)
            words[i] = (word & 0x00ff00ff00ff00ff) << 8 | (word >> 8 & 0x00ff00ff00ff00ff);
        else if (size > 2)
            words[i] = __builtin_bswap64(size == 4 ? word << 32 | word >> 32 : word);
    }
}

static bool read_block(const rs_bytes *source, size_t offset, rs_element element, size_t count, double *out) {
    if (element.widen == widen_f8 && !element.swapped)
        return rs_bytes_read(source, offset, count * element.size, out);
    uint64_t words[BLOCK];
    size_t word_count = rs_blocks(count * element.size, sizeof *words);
    words[word_count - 1] = 0;
    if (!rs_bytes_read(source, offset, count * element.size, words))
        return false;
    if (element.swapped)
        swap_bytes(words, word_count, element.size);
    element.widen(words, count, out);
    return true;
}

rs_status rs_array_read(const rs_bytes *source, size_t offset, rs_element element, size_t count, double *out) {
    bool whole = true;
#pragma omp parallel for schedule(dynamic, BLOCKS_TOGETHER) reduction(& : whole) if (count > 4 * BLOCK * BLOCKS_TOGETHER)
    for (size_t first = 0; first < count; first += BLOCK)
        if (!rs_cancelled())
            whole &=
                read_block(source, offset + first * element.size, element, rs_min(BLOCK, count - first), out + first);
    return whole ? rs_cancel_status() : RS_FAILED;
}

/* Where the element that is `index`-th with the last index fastest lies when the first is fastest. */
static size_t reversed_index(size_t index, const size_t *shape, size_t axes) {
    size_t reversed = 0;
    for (size_t axis = axes; axis-- > 0; index /= shape[axis])
        reversed = reversed * shape[axis] + index % shape[axis];
    return reversed;
}

void rs_array_reverse_axes(const double *in, const size_t *shape, size_t axes, double *out) {
    size_t rows = shape[0], cols = 1;
    for (size_t axis = 1; axis < axes; axis++)
        cols *= shape[axis];
#pragma omp parallel for if (rows * cols > 4 * BLOCK * BLOCKS_TOGETHER)
    for (size_t first = 0; first < cols; first += TILE) {
        size_t count = rs_min(TILE, cols - first), starts[TILE];
        for (size_t j = 0; j < count; j++)
            starts[j] = rows * reversed_index(first + j, shape + 1, axes - 1);
        for (size_t row = 0; row < rows && !rs_cancelled(); row++)
            for (size_t j = 0; j < count; j++)
                out[row * cols + first + j] = in[starts[j] + row];
    }
}
