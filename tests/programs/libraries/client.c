/* Usage: client WHAT TIMES DRIVER. Makes one call into the vendor's library, so many times. */
#include "vendor.h"

#include <stdlib.h>
#include <string.h>

static void *volatile sink;

static void lose_in_callback(void)
{
    sink = malloc(136);
    sink = NULL;
}

/* As many stacks as a program with a toolkit has. */
static __attribute__((noinline)) void allocate_from_stacks(int doublings)
{
    free(sink = malloc(8));
    if (doublings) {
        allocate_from_stacks(doublings - 1);
        allocate_from_stacks(doublings - 1);
    }
    sink = NULL;
}

static __attribute__((noinline)) void call(const char *what, const char *driver)
{
    struct stream stream;
    char *name;
    if (!strcmp(what, "init"))
        vendor_init(50);
    if (!strcmp(what, "tick"))
        vendor_tick();
    if (!strcmp(what, "draw"))
        vendor_draw(what);
    if (!strcmp(what, "rebuild"))
        vendor_rebuild_tables(50);
    if (!strcmp(what, "thread"))
        vendor_work_in_background(4);
    if (!strcmp(what, "driver"))
        vendor_load_driver(driver);
    if (!strcmp(what, "table"))
        vendor_load_table(what);
    if (!strcmp(what, "window")) {
        void *window = vendor_open_window(driver);
        vendor_close_window(window);
    }
    if (!strcmp(what, "open-window"))
        sink = vendor_open_window(driver);
    if (!strcmp(what, "image"))
        sink = vendor_load_image(driver);
    if (!strcmp(what, "sound"))
        sink = vendor_load_sound(driver, getenv("CLIENT_CODEC"));
    vendor_close_cache();
    if (!strcmp(what, "session"))
        sink = vendor_session_init();
    if (!strcmp(what, "stream"))
        vendor_stream_init(&stream);
    if (!strcmp(what, "discarded"))
        vendor_create();
    if (!strcmp(what, "name"))
        vendor_name(9, &name);
    if (!strcmp(what, "callback"))
        vendor_call_back(lose_in_callback);
    sink = NULL;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    if (getenv("CLIENT_IS_LARGE"))
        allocate_from_stacks(12);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
        call(argv[1], argv[3]);
    return 0;
}
