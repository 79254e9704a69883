/* An optimizer turns every call here that is a function's last act into a jump. */
#include <track.h>

#include <stdlib.h>

#define OUT_OF_LINE __attribute__((noinline))

int texture, menu, hud;
void *volatile buffer;

OUT_OF_LINE void texture_retain(const void *holder)
{
    track_ref(&texture, holder);
}

OUT_OF_LINE void widget_show(const void *widget)
{
    texture_retain(widget);
}

OUT_OF_LINE void menu_open(void)
{
    widget_show(&menu); /* guilty */
}

OUT_OF_LINE void hud_open(void)
{
    widget_show(&hud);
}

OUT_OF_LINE void *make_buffer(size_t bytes)
{
    return malloc(bytes);
}

int main(void)
{
    buffer = make_buffer(64);
    track_create(&texture, "Texture", NULL, 1);
    menu_open();
    hud_open();
    track_unref(&texture, &hud);
    return 0;
}
