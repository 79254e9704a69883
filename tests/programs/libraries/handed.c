/* Leaks one of each sort of thing that real libraries hand out. */
#include <cairo.h>
#include <fontconfig/fontconfig.h>
#include <gio/gio.h>
#include <netdb.h>
#include <sqlite3.h>
#include <stdio.h>

static void *volatile sink;

static __attribute__((noinline)) void leak(void)
{
    char *text;
    struct addrinfo *address, numeric = {.ai_flags = AI_NUMERICHOST};
    sqlite3 *database;
    GError *error = NULL;
    /* It and its context point to each other, so the older one stands for both. */
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_A8, 4, 4); /* leak */
    sink = strdup("text");                                                      /* leak */
    sink = realpath(".", NULL);                                                 /* leak */
    sink = asprintf(&text, "%d", 1) > 0 ? text : NULL;                          /* leak */
    (void)getaddrinfo("127.0.0.1", NULL, &numeric, &address);                   /* leak */
    sink = cairo_create(image);
    sink = g_hash_table_new(NULL, NULL);                  /* leak */
    sink = g_object_new(G_TYPE_OBJECT, NULL);             /* leak */
    g_file_set_contents("/dev/null/none", "", 0, &error); /* leak */
    sqlite3_open(":memory:", &database);                  /* leak */
    sink = FcNameParse((const FcChar8 *)"serif");         /* leak */
    sink = NULL;
    cairo_surface_destroy(image);
}

int main(void)
{
    leak();
    return 0;
}
