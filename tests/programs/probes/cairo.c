/* The mistakes that users of cairo make. */
#include "scenario.h"

#include <cairo.h>

static cairo_surface_t *thumbnail;

static cairo_surface_t *sprite_load(void)
{
    cairo_surface_t *sprite = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 64, 64);
    cairo_t *pen = cairo_create(sprite); /* leak: context */
    cairo_set_source_rgb(pen, 1, 0.5, 0);
    cairo_arc(pen, 32, 32, 20, 0, 6.3);
    cairo_fill(pen);
    if (!makes("context"))
        cairo_destroy(pen);
    return sprite;
}

static void remember(cairo_surface_t *sprite)
{
    if (!makes("reference"))
        cairo_surface_destroy(thumbnail);
    thumbnail = cairo_surface_reference(sprite); /* leak: reference */
}

static void draw_sky(cairo_t *pen)
{
    cairo_pattern_t *sky = cairo_pattern_create_linear(0, 0, 0, 128); /* leak: gradient */
    cairo_pattern_add_color_stop_rgb(sky, 0, 0, 0, 1);
    cairo_pattern_add_color_stop_rgb(sky, 1, 1, 1, 1);
    cairo_set_source(pen, sky);
    cairo_paint(pen);
    if (!makes("gradient"))
        cairo_pattern_destroy(sky);
}

static void draw_faded(cairo_t *pen, cairo_surface_t *sprite)
{
    cairo_save(pen);
    cairo_push_group(pen);
    cairo_set_source_surface(pen, sprite, 8, 8);
    cairo_paint(pen);
    cairo_pattern_t *group = cairo_pop_group(pen); /* leak: group */
    cairo_set_source(pen, group);
    cairo_paint_with_alpha(pen, 0.5);
    if (!makes("group"))
        cairo_pattern_destroy(group);
    cairo_restore(pen);
}

static void draw_recorded(cairo_t *pen, cairo_surface_t *sprite)
{
    cairo_surface_t *tape = cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, NULL);
    cairo_t *recorder = cairo_create(tape);
    cairo_set_source_surface(recorder, sprite, 0, 0);
    cairo_paint(recorder);
    cairo_destroy(recorder);
    cairo_set_source_surface(pen, tape, 0, 0);
    cairo_paint(pen);
    cairo_surface_destroy(tape);
}

static void draw_title(cairo_t *pen, int level)
{
    cairo_font_face_t *face = cairo_toy_font_face_create("serif", 0, 0); /* leak: font */
    cairo_set_font_face(pen, face);
    cairo_set_font_size(pen, 10 + level);
    cairo_set_source_rgb(pen, 0, 0, 0);
    cairo_move_to(pen, 4, 20);
    cairo_show_text(pen, "Level");
    if (!makes("font"))
        cairo_font_face_destroy(face);
}

static void draw_shadow(cairo_surface_t *screen)
{
    const cairo_content_t alpha = CAIRO_CONTENT_ALPHA;
    cairo_surface_t *shadow =
        cairo_surface_create_similar(screen, alpha, 32, 32); /* leak: similar */
    if (!makes("similar"))
        cairo_surface_destroy(shadow);
    /* A failure gives a constant of the library, which needs no release. */
    REQUIRE(cairo_surface_status(cairo_image_surface_create(CAIRO_FORMAT_A8, -1, -1)));
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    cairo_surface_t *screen = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 128, 128);
    for (int level = 0; level < LEVELS; level++) {
        cairo_t *pen = cairo_create(screen);
        cairo_surface_t *sprite = sprite_load();
        remember(sprite);
        draw_sky(pen);
        draw_faded(pen, sprite);
        draw_recorded(pen, sprite);
        draw_title(pen, level);
        draw_shadow(screen);
        cairo_surface_destroy(sprite);
        cairo_destroy(pen);
    }
    cairo_surface_destroy(thumbnail);
    cairo_surface_destroy(screen);
    return 0;
}
