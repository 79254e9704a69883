/* Mistakes with references, and things that only look like them. The argument chooses one. */
#include <track.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEXTURE_BYTES = 1000, MATERIAL_BYTES = 10, MANY = 40 };

struct thing {
    int count;
    struct thing *held[3];
};

static bool with_holders = true;
static const char *detail = "";
static struct thing *singleton;
static volatile int sink;

static void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

static struct thing *make(const char *type, const char *key, size_t bytes)
{
    struct thing *thing = allocate(sizeof *thing);
    track_create(thing, type, key, bytes);
    return thing;
}

static struct thing *thing_retain(struct thing *thing, const void *holder)
{
    thing->count++;
    track_ref(thing, with_holders ? holder : NULL);
    return thing;
}

static void thing_release(struct thing *thing, const void *holder)
{
    track_unref(thing, with_holders ? holder : NULL);
    if (--thing->count)
        return;
    track_destroy(thing);
    for (int i = 0; i < 3 && thing->held[i]; i++)
        thing_release(thing->held[i], thing); /* after its holder's end */
    free(thing);
}

static struct thing *texture(const char *key)
{
    struct thing *made = make("Texture", key, TEXTURE_BYTES);
    sink++;
    return made;
}

static struct thing *material(void)
{
    struct thing *made = allocate(sizeof *made);
    track_create(made, "Material", "stone", MATERIAL_BYTES);
    for (int i = 0; i < 3; i++)
        made->held[i] = thing_retain(texture("layer"), made); /* layer */
    return made;
}

static void pins(void)
{
    for (int i = 0; i < MANY; i++) {
        struct thing *used = thing_retain(material(), &used);
        if (i == 2)
            singleton = thing_retain(used, &singleton); /* kept by a global */
        thing_release(used, &used);
    }
}

static void forgotten_owner(void)
{
    struct thing *owner = make("Level", NULL, 1); /* forgotten owner */
    owner->held[0] = thing_retain(material(), owner);
    struct thing *ended = make("Level", NULL, 1);
    track_destroy(ended);
    free(ended);
}

/* The skin is made and left along with the mesh, but it is not what keeps the mesh. */
static void unnamed_holder(void)
{
    for (unsigned level = 0; level < 3; level++) {
        const void *mesh = track_id("Mesh", level), *skin = track_id("Skin", level);
        track_create(mesh, "Mesh", NULL, 1);
        track_create(skin, "Skin", NULL, 1);
        track_ref(skin, mesh);
        track_ref(mesh, NULL); /* unnamed holder */
    }
}

static void freed_fields(void)
{
    static struct thing pool[2];
    struct thing *shared = thing_retain(texture("shared"), &shared);
    struct thing *block = allocate(sizeof *block);
    block->held[1] = thing_retain(shared, &block->held[1]); /* heap field */
    free(block);                                            /* heap field freed */
    track_pool_alloc(pool, &pool[1], sizeof pool[1]);
    pool[1].held[0] = thing_retain(shared, &pool[1].held[0]); /* pool field */
    track_pool_reset(pool);
    thing_release(shared, &shared);
}

static void cycle(void)
{
    struct thing *first = thing_retain(make("Node", "first", 1), &first);
    struct thing *second = thing_retain(make("Node", "second", 1), &second);
    second->held[0] = thing_retain(first, second);
    first->held[0] = thing_retain(second, first); /* closes the cycle */
    track_move(first, second, &singleton);        /* a move is no take */
    track_move(first, &singleton, second);
    second->held[1] = thing_retain(texture("beneath"), second);
    track_mark("linked");
    thing_release(second, &second);
    thing_release(first, &first);
}

static int by_address(const void *a, const void *b)
{
    return memcmp(b, a, sizeof(void *));
}

/* Holders that realloc, memcpy and qsort move, and one that hands its reference over. */
static void moved_holders(void)
{
    struct thing **list = NULL;
    for (int i = 0; i < MANY; i++) {
        list = realloc(list,
                       (i + 1) * 64 * sizeof *list); /* NOLINT(bugprone-suspicious-realloc-usage) */
        list[i] = thing_retain(i % 4 ? list[i - 1] : material(), &list[i]);
    }
    struct thing **copy = memcpy(allocate(MANY * sizeof *copy), list, MANY * sizeof *copy);
    free(list);
    if (*detail)
        singleton = thing_retain(copy[0], &singleton); /* among moved holders */
    qsort(copy, MANY, sizeof *copy, by_address);
    struct thing *last = copy[0];
    track_move(last, &copy[0], &last);
    for (int i = 1; i < MANY; i++)
        thing_release(copy[i], &copy[i]);
    free(copy);
    thing_release(last, &last);
}

static void kept(void)
{
    struct thing *cache = make("Cache", NULL, 1);
    track_keep(cache);
    cache->held[0] = thing_retain(material(), cache);
    track_keep_begin();
    cache->held[1] = thing_retain(texture("default"), NULL);
    track_keep_end();
    singleton = cache;
}

static void piles(void)
{
    singleton = thing_retain(texture("font"), &singleton);
    struct thing *icon = singleton->held[0] = thing_retain(texture("icon"), singleton);
    for (int frame = 0; frame < MANY; frame++) {
        thing_retain(icon, NULL); /* piles up */
        track_frame();
    }
}

static int draw(struct thing *image, int call)
{
    thing_retain(image, NULL); /* early return */
    if (call % 11 == 5)
        return -1;
    thing_release(image, NULL);
    return 0;
}

static void hud_show(struct thing *image)
{
    singleton = thing_retain(image, NULL); /* shown */
}

static void hud_hide(int level)
{
    if (level % 5)
        thing_release(singleton, NULL);
    singleton = NULL;
}

/* Two leaks without holders. Every object is shown as often as it is made, so one is ambiguous. */
static void two_leaks(void)
{
    for (int level = 0, calls = 0; level < 20; level++) {
        struct thing *image = thing_retain(texture(NULL), NULL); /* made */
        hud_show(image);
        for (int i = 0; i < 3 + level % 4; i++)
            sink += draw(image, calls++);
        hud_hide(level);
        thing_release(image, NULL);
    }
}

/* The takes name their holders and the releases do not, so pairing them would be a guess. */
static void half_named(void)
{
    static int camera, light;
    track_create(&camera, "Camera", NULL, 1);
    track_create(&light, "Light", NULL, 1);
    track_keep(&camera);
    for (unsigned i = 0; i < MANY; i++) {
        const void *target = track_id("Target", i);
        track_create(target, "Target", NULL, 1);
        for (unsigned k = 0; k <= i % 3; k++)
            track_ref(target, &camera);
        for (unsigned k = 0; k < i % 4; k++)
            track_ref(target, &light); /* half named */
        for (unsigned k = 0; k <= i % 3; k++)
            track_unref(target, NULL);
        for (unsigned k = i % 10 == 1; k < i % 4; k++)
            track_unref(target, NULL);
        track_destroy(target);
    }
    track_destroy(&light);
}

static void cut_short(void)
{
    singleton = thing_retain(material(), &singleton);
    for (int i = 0; strcmp(detail, "hoard") == 0 && i < 20; i++)
        thing_retain(singleton, &singleton); /* hoarded */
    if (strcmp(detail, "exec") == 0)
        execlp("true", "true", (char *)NULL);
    if (strcmp(detail, "signal") == 0)
        raise(SIGKILL);
    _exit(0);
}

static void forks(void)
{
    singleton = thing_retain(material(), &singleton);
    struct thing *released = thing_retain(texture("released by both"), NULL);
    pid_t child = fork();
    thing_release(released, NULL);
    if (child == 0) {
        if (*detail)
            thing_retain(singleton, &child); /* in the child */
        exit(0);
    }
    waitpid(child, NULL, 0);
    thing_release(singleton, &singleton);
}

static void stale(void)
{
    static int object, holder;
    track_create(&object, "Sound", "boom", 1);
    track_note_state(&object, TRACK_STATE_READING);
    track_note_use(&object); /* too early */
    track_note_state(&object, TRACK_STATE_READY);
    track_ref(&object, &holder);
    track_unref(&object, &holder); /* first release */
    for (int i = 0; i < 2; i++)
        track_unref(&object, &holder); /* extra release */
    track_destroy(&object);
    track_note_use(&object); /* too late */
}

/* Its count comes back to 0, so it is destroyed again. */
static void revived(void)
{
    static int object;
    track_create(&object, "Sound", "boom", 1);
    track_destroy(&object);
    track_ref(&object, NULL); /* revives */
    track_unref(&object, NULL);
    track_destroy(&object);
}

static void stale_each_cycle(void)
{
    for (unsigned i = 0; i < MANY; i++) {
        const void *object = track_id("Sound", i);
        track_create(object, "Sound", NULL, 1);
        track_destroy(object);
        track_ref(object, NULL); /* stale each cycle */
        track_cycle("menu");
    }
}

static void unref(const void *object)
{
    track_unref(object, NULL);
    sink++;
}

/* The release that finds no reference left is the owner's, which is innocent. */
static void borrowed(void)
{
    for (unsigned i = 0; i < MANY; i++) {
        const void *object = track_id("Mesh", i);
        track_create(object, "Mesh", NULL, 1);
        track_ref(object, NULL);
        for (unsigned use = 0; use < i % 5; use++) {
            track_ref(object, NULL);
            unref(object);
        }
        if (i % 7 == 3)
            unref(object); /* only borrowed */
        unref(object);
        track_destroy(object);
    }
}

/* Each holder after it has to use up the next one's reference, and the last finds none. */
static void borrowed_from_holders(void)
{
    static int object, first, second;
    track_create(&object, "Mesh", NULL, 1);
    track_ref(&object, &first);
    track_ref(&object, &second);
    track_unref(&object, NULL); /* had no reference */
    track_unref(&object, &second);
    track_unref(&object, &first);
    track_destroy(&object);
}

static void sound_load(const void *sound, bool is_cached)
{
    if (is_cached) {
        track_ref(sound, NULL);
        return;
    }
    track_create(sound, "Sound", NULL, 1);
    track_ref(sound, NULL);
}

static void sound_done(const void *sound)
{
    track_unref(sound, NULL);
}

/* Only the preloading ever misses the cache. */
static void preloaded(void)
{
    for (unsigned i = 0; i < MANY; i++) {
        const void *sound = track_id("Sound", i);
        sound_load(sound, false); /* preload */
        for (unsigned use = 0; use < i % 5; use++) {
            sound_load(sound, true);
            sound_done(sound);
        }
        if (i % 7 == 3)
            continue;
        sound_done(sound); /* end of preload */
        track_destroy(sound);
    }
}

static void misannotated(void)
{
    static int object, other;
    static char huge[100000];
    track_ref(NULL, NULL);
    track_update(&other, "unknown", 1);
    track_create(&object, "Twice", "caf\xe9", 1);
    track_create(&object, "Twice", NULL, 1);
    track_update(&object, memset(huge, 'x', sizeof huge - 1), 1);
    track_destroy(&object);
    track_parent_pop();
}

static void crowd(void)
{
    struct thing *shared = thing_retain(texture(detail), &shared);
    for (unsigned i = 0; i < 20000; i++) {
        const void *entity = track_id("Entity", i);
        track_create(entity, detail, NULL, 1);
        thing_retain(shared, entity);
        track_destroy(entity);
    }
    thing_release(shared, &shared);
}

static void family(void)
{
    struct thing *scene = thing_retain(make("Scene", "forest", 1), &scene);
    track_parent_push(scene);
    struct thing *tree = thing_retain(texture("trees/oak.png"), &tree); /* oak */
    track_parent_pop();
    track_cycle("menu");
    singleton = thing_retain(tree, &singleton);
    track_cycle("menu");
    thing_release(singleton, &singleton);
    thing_release(tree, &tree);
    thing_release(scene, &scene);
}

static void long_after(void)
{
    static char names[40000];
    for (size_t i = 0; i < sizeof names; i++) {
        track_create(&names[i], "Spark", NULL, 1);
        track_ref(&names[i], NULL);
        track_unref(&names[i], NULL);
        track_destroy(&names[i]);
    }
    track_unref(&names[0], NULL); /* released long after */
    track_destroy(&names[1]);     /* destroyed long after */
    track_note_use(&names[2]);    /* used long after */
    singleton = NULL;
}

int main(int argc, char **argv)
{
#define SCENARIO(name) \
    {                  \
#name, name    \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        SCENARIO(pins),           SCENARIO(half_named),       SCENARIO(two_leaks),
        SCENARIO(unnamed_holder), SCENARIO(forgotten_owner),  SCENARIO(freed_fields),
        SCENARIO(cycle),          SCENARIO(moved_holders),    SCENARIO(kept),
        SCENARIO(piles),          SCENARIO(cut_short),        SCENARIO(forks),
        SCENARIO(stale),          SCENARIO(borrowed),         SCENARIO(misannotated),
        SCENARIO(crowd),          SCENARIO(family),           SCENARIO(preloaded),
        SCENARIO(revived),        SCENARIO(stale_each_cycle), SCENARIO(borrowed_from_holders),
        SCENARIO(long_after)};
    detail = argc > 2 ? argv[2] : "";
    with_holders = strcmp(detail, "anonymous") != 0;
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
