/* PNG through libdeflate. Cairo's own writer takes several times as long as all the rest of a figure. */
#include "base/memory.h"
#include "draw/device.h"

#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { COMPRESSION_LEVEL = 2, FILTER_UP = 2, TYPE_RGB = 2, TYPE_RGBA = 6 };
static const double POINTS_IN_A_METRE = 72 / 0.0254;

static void append_number(GString *out, uint32_t number) {
    uint32_t big_endian = GUINT32_TO_BE(number);
    g_string_append_len(out, (const char *)&big_endian, 4);
}

static void append_chunk(GString *out, const char *type, const void *bytes, size_t length) {
    append_number(out, (uint32_t)length);
    size_t start = out->len;
    g_string_append_len(g_string_append(out, type), bytes, (gssize)length);
    append_number(out, libdeflate_crc32(0, out->str + start, out->len - start));
}

/* A chunk that holds two numbers and then a few single bytes. */
static void append_pair(GString *out, const char *type, uint32_t a, uint32_t b, const uint8_t *rest, size_t length) {
    uint32_t bytes[4] = {GUINT32_TO_BE(a), GUINT32_TO_BE(b)};
    memcpy(bytes + 2, rest, length);
    append_chunk(out, type, bytes, 8 + length);
}

/* Writes one byte past the row when there are three channels. */
static void unpack_row(const uint32_t *pixels, size_t width, size_t channels, uint8_t *out) {
    for (size_t x = 0; x < width && channels == 3; x++)
        memcpy(out + 3 * x, &(uint32_t){GUINT32_TO_BE(pixels[x] << 8)}, 4);
    for (size_t x = 0; x < width && channels == 4; x++) {
        uint32_t alpha = pixels[x] >> 24;
        for (size_t c = 0; c < 3; c++)
            out[4 * x + c] = alpha ? MIN(255, ((pixels[x] >> (16 - 8 * c) & 255) * 255 + alpha / 2) / alpha) : 0;
        out[4 * x + 3] = alpha;
    }
}

/* Each row as its difference from the one above, which is mostly zeros. */
static void filter_rows(cairo_surface_t *image, size_t channels, uint8_t *out) {
    size_t width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
    size_t stride = 1 + width * channels;
    for (size_t y = 0; y < height; y++) {
        out[y * stride] = FILTER_UP;
        unpack_row(rs_pixel_row(image, y), width, channels, out + y * stride + 1);
    }
    for (size_t y = height - 1; y > 0; y--) {
        uint8_t *restrict row = out + y * stride;
        const uint8_t *restrict above = row - stride;
        for (size_t i = 1; i < stride; i++)
            row[i] -= above[i];
    }
}

rs_status rs_png_encode(cairo_surface_t *image, double scale, GString *out) {
    size_t width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
    size_t channels = cairo_image_surface_get_format(image) == CAIRO_FORMAT_ARGB32 ? 4 : 3;
    size_t size = height * (1 + width * channels), bound = libdeflate_zlib_compress_bound(NULL, size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    uint8_t *rows = rs_alloc(size + 1, 1), *packed = rs_alloc(bound, 1);
    rs_status status = compressor && rows && packed ? RS_OK : RS_NO_MEMORY;
    if (status == RS_OK) {
        filter_rows(image, channels, rows);
        g_string_append(out, "\x89PNG\r\n\x1a\n");
        append_pair(out, "IHDR", width, height, (uint8_t[]){8, channels == 4 ? TYPE_RGBA : TYPE_RGB, 0, 0, 0}, 5);
        uint32_t density = (uint32_t)round(scale * POINTS_IN_A_METRE);
        if (density)
            append_pair(out, "pHYs", density, density, (uint8_t[]){1}, 1);
        append_chunk(out, "IDAT", packed, libdeflate_zlib_compress(compressor, rows, size, packed, bound));
        append_chunk(out, "IEND", "", 0);
    }
    libdeflate_free_compressor(compressor);
    free(rows);
    free(packed);
    return status;
}
