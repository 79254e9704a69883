/*
 * What a copy of libtrack.a from release 0.1 relies on, spelled out without our headers. Never edit
 * it: every later release must record it. With an argument, it also poses as a later library.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum { ALLOC = 32, FREE, REALLOC_BEGIN, REALLOC_END, POOL_ALLOC = 40, POOL_FREE, POOL_RESET };
enum { IGNORE = 23, FRAME = 64, CYCLE, MARK, LOADING_BEGIN, LOADING_END };
enum { PARENT_PUSH = 80, PARENT_POP, TAG_PUSH, TAG_POP, KEEP_BEGIN, KEEP_END };
enum { CREATE = 96, UPDATE, DESTROY, KEEP, PARENT, STATE, USE, GPU_BYTES, PREFETCH, DEPEND };
enum { DATA = 106, DISCARD, REF = 128, UNREF, MOVE };
enum { HANDLE_TAKE = 131, HANDLE_RELEASE, HANDLE_BIND, HANDLE_MISUSE, NEVER_A_KIND = 255 };

/* Names that are no addresses. */
enum { LEVEL = 8, FONT = 16, MESH = 24, POOL = 32, BLOCK = 40, MOVED = 48, HANDLE = 56 };

struct call {
    uint64_t argument[4];
    const char *text[2];
};

static const struct recorder {
    size_t size;
    void (*send)(unsigned kind, const struct call *call, const void *frame);
    bool (*is_recording)(void);
    bool (*sees_heap)(void);
} * recorder;

__attribute__((noinline, section("libtrack_text"))) static void send(unsigned kind,
                                                                     const struct call *call)
{
    recorder->send(kind, call, __builtin_frame_address(0));
    __asm__ volatile("");
}

#define SEND(kind, ...) send(kind, &(struct call){.argument = {__VA_ARGS__}})
#define SAY(kind, first, second, ...) send(kind, &(struct call){{__VA_ARGS__}, {first, second}})

static void load(void)
{
    SEND(LOADING_BEGIN, 0);
    SEND(KEEP_BEGIN, 0);
    SAY(CREATE, "Level", NULL, LEVEL, 1);
    SEND(KEEP_END, 0);
    SAY(TAG_PUSH, "ui", NULL, 0);
    SEND(PARENT_PUSH, LEVEL);
    SAY(CREATE, "Font", NULL, FONT, 0);
    SEND(PARENT_POP, 0);
    SEND(TAG_POP, 0);
    SEND(KEEP, FONT);
    SAY(UPDATE, "sans.ttf", NULL, FONT, 100);
    SEND(GPU_BYTES, FONT, 200);
    SAY(CREATE, "Mesh", "cube", MESH, 300);
    SEND(PARENT, MESH, FONT);
    SEND(PREFETCH, MESH, 1);
    SEND(DEPEND, MESH, FONT);
    SEND(DATA, MESH, BLOCK);
    SAY(STATE, "no such file", NULL, MESH, 5);
    SEND(LOADING_END, 0);
    SAY(MARK, "loaded", NULL, 0);
}

static void allocate(void)
{
    SEND(ALLOC, BLOCK, 10);
    SEND(REALLOC_BEGIN, BLOCK);
    SEND(REALLOC_END, MOVED, 20);
    SEND(IGNORE, MOVED);
    SEND(FREE, MOVED);
    SEND(POOL_ALLOC, POOL, BLOCK, 30);
    SEND(POOL_ALLOC, POOL, MOVED, 30);
    SEND(POOL_FREE, POOL, BLOCK);
    SEND(POOL_RESET, POOL);
}

static void play(void)
{
    SEND(USE, MESH); /* stale-use */
    SEND(HANDLE_TAKE, MESH, HANDLE, 0, 0);
    SEND(HANDLE_BIND, MESH, HANDLE, LEVEL);
    SEND(HANDLE_RELEASE, MESH, HANDLE);
    SEND(HANDLE_MISUSE, HANDLE, 1); /* over-release */
    SEND(REF, FONT, LEVEL);
    SEND(UNREF, FONT, LEVEL);
    SEND(REF, FONT, LEVEL); /* dead-owner */
    SEND(MOVE, FONT, LEVEL, MESH);
    SEND(FRAME, 0);
    SEND(DISCARD, MESH);
    SEND(DESTROY, MESH);
    SAY(CYCLE, "menu", NULL, 0);
}

int main(int argc, char **argv)
{
    (void)argv;
    const struct recorder *(*entry)(void) = dlsym(RTLD_DEFAULT, "track_recorder_v1");
    if (!getenv("TRACK_COLLECTOR") || !entry || !(recorder = entry()) ||
        recorder->size < sizeof *recorder || !recorder->is_recording() || !recorder->sees_heap())
        return EXIT_FAILURE;
    load();
    allocate();
    play();
    if (argc > 1)
        SEND(NEVER_A_KIND, 0);
    return EXIT_SUCCESS;
}
