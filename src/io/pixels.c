#include "io/pixels.h"

static double level(const rs_pixels *pixels, size_t index) {
    return pixels->depth == 1 ? pixels->bytes[index] : 256 * pixels->bytes[2 * index] + pixels->bytes[2 * index + 1];
}

void rs_pixels_widen(const rs_pixels *pixels, size_t channels, double *out) {
    const rs_pixels own = *pixels;
    if (own.channels == channels)
        for (size_t i = 0; i < own.count * channels; i++)
            out[i] = level(&own, i);
    else if (own.channels == 1)
        for (size_t i = 0; i < own.count * channels; i++)
            out[i] = level(&own, i / 3);
    else
        for (size_t i = 0; i < own.count; i++)
            out[i] = (299 * level(&own, 3 * i) + 587 * level(&own, 3 * i + 1) + 114 * level(&own, 3 * i + 2)) / 1000;
}
