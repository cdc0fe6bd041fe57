#include "io/image.h"

#include "base/memory.h"
#include "base/threads.h"
#include "io/bounds.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

enum { PIECE = 1 << 16 };

typedef struct {
    double most_bytes;
    bool too_large;
} allowance;

static void on_size(GdkPixbufLoader *loader, int width, int height, allowance *allowed) {
    double bytes = (double)width * height * sizeof(double);
    allowed->too_large = bytes > allowed->most_bytes || !rs_memory_fits(bytes);
    if (allowed->too_large)
        gdk_pixbuf_loader_set_size(loader, 0, 0); /* This makes the loader give up. */
}

static bool feed(GdkPixbufLoader *loader, const char *bytes, size_t length) {
    for (size_t done = 0; done < length && !rs_cancelled(); done += PIECE)
        if (!gdk_pixbuf_loader_write(loader, (const guchar *)bytes + done, rs_min(PIECE, length - done), NULL))
            return false;
    return gdk_pixbuf_loader_close(loader, NULL) && gdk_pixbuf_loader_get_pixbuf(loader);
}

/* Returns whether all is grey. */
static bool flatten(const GdkPixbuf *picture, const rs_image *image, guchar *out) {
    size_t step = (size_t)gdk_pixbuf_get_n_channels(picture), stride = (size_t)gdk_pixbuf_get_rowstride(picture);
    bool grey = true;
    for (size_t y = 0; y < image->height; y++) {
        const guchar *pixel = gdk_pixbuf_read_pixels(picture) + y * stride;
        for (size_t x = 0; x < image->width; x++, pixel += step, out += 3) {
            int alpha = step == 4 ? pixel[3] : 255;
            for (int channel = 0; channel < 3; channel++)
                out[channel] = (guchar)((pixel[channel] * alpha + 255 * (255 - alpha) + 127) / 255);
            grey &= out[0] == out[1] && out[1] == out[2];
        }
    }
    return grey;
}

static rs_status take_pixels(const GdkPixbuf *picture, rs_image *image, rs_bytes *pixels) {
    *image = (rs_image){(size_t)gdk_pixbuf_get_width(picture), (size_t)gdk_pixbuf_get_height(picture), 3};
    size_t count = image->width * image->height;
    pixels->bytes = rs_alloc(count, image->channels);
    if (!pixels->bytes)
        return RS_NO_MEMORY;
    if (flatten(picture, image, (guchar *)pixels->bytes)) {
        image->channels = 1;
        for (size_t i = 0; i < count; i++)
            pixels->bytes[i] = pixels->bytes[3 * i];
    }
    pixels->size = count * image->channels;
    return RS_OK;
}

rs_status rs_image_decode(const char *bytes, size_t length, const char *format, rs_image *image, rs_bytes *pixels,
                          rs_error *error) {
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type(format, NULL);
    if (!loader)
        return rs_error_set(error, "gdk-pixbuf has no loader for %s here", format);
    allowance allowed = {.most_bytes = rs_most_expanded((double)length)};
    g_signal_connect(loader, "size-prepared", G_CALLBACK(on_size), &allowed);
    bool whole = feed(loader, bytes, length);
    if (rs_cancelled())
        return RS_CANCELLED;
    if (allowed.too_large)
        return rs_error_set(error, "it claims more pixels than a file of its size holds, or than fit in memory");
    if (!whole)
        return rs_error_set(error, "it is damaged or cut short");
    if (!gdk_pixbuf_animation_is_static_image(gdk_pixbuf_loader_get_animation(loader)))
        return rs_error_set(error, "it is an animation, not one image");
    g_autoptr(GdkPixbuf) upright = gdk_pixbuf_apply_embedded_orientation(gdk_pixbuf_loader_get_pixbuf(loader));
    return upright ? take_pixels(upright, image, pixels) : RS_NO_MEMORY;
}
