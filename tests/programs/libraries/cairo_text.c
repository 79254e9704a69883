/* A correct cairo program. Fontconfig keeps its blocks by offset, not by pointer. */
#include <cairo.h>

int main(void)
{
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 64, 64);
    cairo_t *pen = cairo_create(image);
    cairo_select_font_face(pen, "serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_BOLD);
    for (int size = 10; size < 20; size++) {
        cairo_set_font_size(pen, size);
        cairo_show_text(pen, "score");
    }
    cairo_destroy(pen);
    cairo_surface_destroy(image);
    return 0;
}
