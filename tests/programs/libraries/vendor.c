/* See vendor.h. */
#include "vendor.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static void *volatile sink;

static __attribute__((noinline)) void lose(int blocks)
{
    for (int i = 0; i < blocks; i++)
        sink = malloc(24);
    sink = NULL;
}

static __attribute__((constructor)) void construct(void)
{
    lose(getenv("VENDOR_LOSES_AT_START") ? 20 : 0);
}

void vendor_init(int blocks)
{
    lose(blocks);
}

void vendor_tick(void)
{
    lose(1);
}

void vendor_draw(const char *text)
{
    lose(*text != '\0');
}

void vendor_rebuild_tables(int blocks)
{
    void *scratch = sink = malloc(100);
    lose(blocks);
    free(scratch);
}

static void *work(void *blocks)
{
    lose(*(int *)blocks);
    return NULL;
}

void vendor_work_in_background(int blocks)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, &blocks);
    pthread_join(thread, NULL);
}

static void *call_driver(const char *path, const char *name)
{
    void *driver = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(driver, name))();
    return driver;
}

void vendor_load_driver(const char *path)
{
    dlclose(call_driver(path, "driver_fill_cache"));
}

void vendor_load_table(const char *name)
{
    static intptr_t *volatile table;
    table = malloc(sizeof *table);
    void *rows = calloc((size_t)*name, 1);
    *table = (intptr_t)rows - (intptr_t)table;
}

void *vendor_session_init(void)
{
    void *session = sink = malloc(40);
    sink = NULL;
    return session;
}

void vendor_stream_init(struct stream *stream)
{
    stream->state = malloc(56);
}

void *vendor_create(void)
{
    return vendor_session_init();
}

void vendor_name(int number, char **name)
{
    *name = calloc((size_t)number, 1);
}

void *vendor_open_window(const char *driver_path)
{
    void *window = malloc(72);
    call_driver(driver_path, "driver_lose");
    return window;
}

void vendor_close_window(void *window)
{
    free(window);
    sink = NULL;
}

static void *cache;

static __attribute__((noinline)) void *make_in(const char *path)
{
    void *block;
    ((void (*)(void **))dlsym(dlopen(path, RTLD_NOW), "driver_make"))(&block);
    return block;
}

static __attribute__((noinline)) void **decode(const char *driver_path)
{
    void **block = make_in(driver_path);
    sink = NULL;
    return block;
}

void *vendor_load_image(const char *driver_path)
{
    cache = malloc(168);
    void **image = decode(driver_path);
    *image = malloc(184);
    return image;
}

void *vendor_load_sound(const char *driver_path, const char *codec_path)
{
    cache = make_in(codec_path);
    void *sound = decode(driver_path);
    sink = NULL;
    return sound;
}

void vendor_close_cache(void)
{
    free(cache);
    cache = NULL;
}

void vendor_call_back(void (*callback)(void))
{
    callback();
    sink = NULL;
}
