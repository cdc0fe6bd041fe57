/* PNG, JPEG and GIF, through gdk-pixbuf. */
#ifndef RS_IMAGE_H
#define RS_IMAGE_H
#include "io/bytes.h"

typedef struct {
    size_t width, height, channels;
} rs_image;

/* `format` is "png", "jpeg" or "gif". Gives a byte for each channel: one channel if all is grey, or else three.
 * What is transparent is laid on white. Close `pixels` even if this fails. */
rs_status rs_image_decode(const char *bytes, size_t length, const char *format, rs_image *image, rs_bytes *pixels,
                          rs_error *error);
#endif
