/* Text, shaped by Pango with no hinting, so that its length is in proportion to its size in every format. */
#include "draw/device.h"

#include <pango/pangocairo.h>

/* All text is laid out at this size and then scaled, so each face is looked up and loaded only once. */
static const double NOMINAL_SIZE = 64;

static PangoLayout *new_layout(bool bold) {
    PangoContext *context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    pango_context_set_round_glyph_positions(context, FALSE);

    PangoLayout *layout = pango_layout_new(context);
    g_object_unref(context);
    PangoFontDescription *font = pango_font_description_from_string(RS_FONT ",sans-serif");
    pango_font_description_set_weight(font, bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_font_description_set_absolute_size(font, NOMINAL_SIZE * PANGO_SCALE);
    pango_layout_set_font_description(layout, font);
    pango_font_description_free(font);
    pango_layout_set_single_paragraph_mode(layout, TRUE);

    /* A ligature would come out of a PDF as another character than those that went in. */
    PangoAttrList *attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("liga=0"));
    pango_layout_set_attributes(layout, attributes);
    pango_attr_list_unref(attributes);
    return layout;
}

static PangoLayout *lay_out(const char *text, bool bold, double *length) {
    static PangoLayout *layouts[2];
    if (!layouts[bold])
        layouts[bold] = new_layout(bold);
    pango_layout_set_text(layouts[bold], text, -1);
    int width = 0;
    pango_layout_get_size(layouts[bold], &width, NULL);
    *length = (double)width / PANGO_SCALE;
    return layouts[bold];
}

double rs_text_length(const char *text, bool bold, int *missing) {
    double length = 0;
    *missing = pango_layout_get_unknown_glyphs_count(lay_out(text, bold, &length));
    return length / NOMINAL_SIZE;
}

void rs_cairo_text(rs_device *device, const rs_text *text) {
    cairo_t *cairo = device->cairo;
    double length = 0;
    PangoLayout *layout = lay_out(text->text, text->bold, &length);
    cairo_save(cairo);
    cairo_translate(cairo, text->x, text->y);
    if (text->upward)
        cairo_transform(cairo, &(cairo_matrix_t){.yx = -1, .xy = 1});
    cairo_scale(cairo, text->size / NOMINAL_SIZE, text->size / NOMINAL_SIZE);
    cairo_move_to(cairo, -text->align * length, RS_BASELINE * NOMINAL_SIZE);
    rs_cairo_colour(cairo, text->colour);
    pango_cairo_show_layout_line(cairo, pango_layout_get_line_readonly(layout, 0));
    cairo_restore(cairo);
    cairo_new_path(cairo);
}
