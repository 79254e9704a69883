/* `sprawl STACKS FRAMES` keeps a block from each of so many stacks, and turns them over by frame.
 */
#include <stdlib.h>
#include <track.h>

enum { DIGITS = 5, CYCLES = 1000, ASSETS = 500, FRAMES_PER_LOAD = 100 };

typedef void *block;
typedef block step(long path, int digits);
static step *const steps[10];

/* The digits of `path` choose the functions on the stack. */
#define STEP(n)                                                                       \
    __attribute__((noinline)) static block step_##n(long path, int digits)            \
    {                                                                                 \
        volatile block made =                                                         \
            digits ? steps[path % 10](path / 10, digits - 1) : malloc(16 + 24 * (n)); \
        return made;                                                                  \
    }
#define STEP_NAME(n) step_##n,
#define EACH_DIGIT(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9)

EACH_DIGIT(STEP)

static step *const steps[10] = {EACH_DIGIT(STEP_NAME)};

static block *blocks;

static void reload(long turn)
{
    long number = turn % ASSETS;
    const void *asset = track_id("texture", number);
    const char key[] = {'t', (char)('a' + number / 26), (char)('a' + number % 26), '\0'};
    if (turn >= ASSETS)
        track_destroy(asset);
    track_create(asset, "texture", key, 4096);
    track_keep(asset);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    long stacks = strtol(argv[1], NULL, 10), frames = strtol(argv[2], NULL, 10);
    blocks = calloc(stacks, sizeof *blocks);
    for (long frame = 0; frame < frames; frame++) {
        long path = frame % stacks;
        free(blocks[path]);
        blocks[path] = step_0(path, DIGITS);
        if (frame % FRAMES_PER_LOAD == 0)
            reload(frame / FRAMES_PER_LOAD);
        track_frame();
        if ((frame + 1) % (frames / CYCLES) == 0)
            track_cycle("lap");
    }
    return EXIT_SUCCESS;
}
