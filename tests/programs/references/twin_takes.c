/* Two lines take once on every object, and only their names say which one is released. */
#include <track.h>

enum { OBJECTS = 9 };

static void banner_hide_early(const void *object)
{
    track_unref(object, NULL);
}

static void banner_show(const void *object)
{
    track_ref(object, NULL); /* shown */
}

static void banner_hide(const void *object)
{
    track_unref(object, NULL);
}

static void draw(const void *object)
{
    track_ref(object, NULL);
    track_unref(object, NULL);
}

static void measure(const void *object)
{
    track_ref(object, NULL);
    track_unref(object, NULL);
}

int main(void)
{
    for (unsigned i = 0; i < OBJECTS; i++) {
        const void *object = track_id("Image", i);
        track_create(object, "Image", NULL, 1);
        track_ref(object, NULL); /* made */
        banner_show(object);
        for (unsigned k = 0; k <= i; k++)
            draw(object);
        for (unsigned k = 0; k <= i % 4; k++)
            measure(object);
        if (i == 0)
            banner_hide_early(object);
        else
            banner_hide(object);
    }
    return 0;
}
