/* What the parts of the engine offer each other, from the bottom up. README.md is the tour. */
#ifndef ENGINE_H
#define ENGINE_H

#include <track.h>

#include <stdio.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

enum { KEY_SIZE = 48, KIB = 1024 };

/* support.c */

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Zeroed memory, never NULL. */
void *allocate(size_t bytes);
void *duplicate(const void *data, size_t bytes);

struct key {
    char text[KEY_SIZE];
};
struct key make_key(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* bugs.c: the mistakes that --bug switches on */

enum bug {
    FORGOTTEN_MATERIAL,
    SINGLETON_CACHE,
    KEPT_LISTENERS,
    CANCELLED_LOAD,
    DOUBLE_RELEASE,
    USE_BEFORE_READY,
    ICON_RELOAD,
    TWO_SPELLINGS,
    ACQUIRE_STORM,
    GRAPH_CLONES,
    BOTH_SCENES,
    USELESS_PREFETCH,
    BUGS
};

bool bug_switch_on(const char *name);
bool has_bug(enum bug bug);
void bugs_list(FILE *out);

/* world.c: the level graph, and the player's route through it */

enum place { VILLAGE, FOREST, CASTLE, SWAMP, MINE, TOWER, PLACES };
enum { ROUTE_LENGTH = 3, LEVEL_WIDTH = 300 };

struct player {
    int leg; /* of the route */
    int position, speed;
};

extern const enum place route[ROUTE_LENGTH];
const char *place_name(enum place place);
/* How many doors lie between two places. */
int world_distance(enum place from, enum place to);

/* manifest.c: what assets there are, and what each needs */

enum asset_type { TEXTURE, MATERIAL, SOUND, GRAPH, BUNDLE, METADATA, ASSET_TYPES };
enum { MOST_NEEDS = 32 };

struct manifest_entry {
    struct key key;
    enum asset_type type;
    size_t bytes;
    int need_count;
    const struct manifest_entry *needs[MOST_NEEDS];
};

extern const char *const type_names[ASSET_TYPES];
void manifest_read(const char *folder);
/* Like many virtual file systems, it ignores letter case and the direction of slashes. */
const struct manifest_entry *manifest_find(const char *key);
/* Opens a file of the asset folder, or gives NULL. */
FILE *asset_file(const char *folder, const char *key, const char *mode);

/* cook.c: generates the asset files and their manifests */

enum { RAIN_SPRITES = 17 };

void cook(const char *folder);
void remove_cooked(const char *folder);

/* loader.c: the thread that reads files */

struct asset {
    size_t bytes;
    unsigned char data[];
};

void loader_start(const char *folder);
void loader_stop(void);
/* Takes over `loading`. The job is as urgent as `request`: this load, or one that needs it. */
void loader_enqueue(track_handle loading, const struct manifest_entry *entry, track_handle request);
/* Gives the loader one frame's time with the disk. */
void loader_run_one_frame(void);
/* How much of what was queued since it last ran dry has been read, from 0 to 1, by size. */
double loader_progress(void);

/* assets.c: a handle table for each type */

extern track_table *assets[ASSET_TYPES];
void assets_start(void);
void assets_stop(void);
void assets_end_frame(void);
void assets_drain(void);

/* render.c: draws nothing, but reads what a renderer would */

void draw(const struct asset *asset);
void draw_rain(void);
unsigned long draw_count(void);

/* frame.c */

void end_frame(void);
/* Shows the loading screen until the asset is ready. */
void wait_with_loading_screen(track_handle handle);

/* events.c: the event bus */

enum event { ENEMY_DIED, EVENTS };
typedef void listener_fn(void *receiver);

void bus_subscribe(enum event event, listener_fn *function, void *receiver);
void bus_unsubscribe(void *receiver);
void bus_publish(enum event event);
void bus_stop(void);

/* brains.c: enemy state machines */

enum mood { PATROL, CHASE, ATTACK, REST, MOODS };

/* Read-only, so any number of enemies can share one. */
struct graph {
    struct {
        int frames, speed;
        enum mood next;
    } states[MOODS];
};

/* All that one enemy needs for itself. */
struct brain {
    enum mood mood;
    int frames_in_mood;
};

/* Gives the enemy's speed in this frame. */
int brain_think(struct brain *brain, const struct graph *graph);
const struct graph *graph_of(track_handle handle);

/* horde.c: a crowd of enemies that are too many to be entities */

void horde_arrive(void);
void horde_update(void);
void horde_leave(void);

/* entities.c */

struct entity {
    struct entity *next;
    struct {
        int position, health;
    } body;
    struct {
        track_handle material, glow;
    } sprite;
    struct {
        track_handle graph;
        struct brain brain;
    } mind;
};

struct entity *entity_new(int position, int health);
void entities_update(void);
/* Hurts an entity near the position, and says whether there was one. */
bool entities_hit(int position);
void entities_kill_all(void);

/* spawner.c */

void spawn_goblin(int position);
void spawn_elite(int position);

/* bullets.c: a pool */

void bullets_start(void);
void bullets_stop(void);
void bullet_fire(int position);
void bullets_update(void);
void bullets_clear(void);

/* script.c: the script layer */

/* Takes over the reference, and releases it when the sound has played. */
void script_play(track_handle sound);
void script_update(void);
void script_stop(void);

/* labels.c: a singleton that caches rendered text */

void labels_start(void);
void labels_stop(void);
void label_render(const char *text);
void labels_clear(void);

/* hud.c */

void hud_start(void);
void hud_stop(void);
void hud_show(enum place place);
void hud_draw(int frame);
void hud_hide(void);

/* prefetch.c */

void prefetch_update(const struct player *player);
/* The level's assets are now held by the level itself. */
void prefetch_arrived(void);
void prefetch_stop(void);

/* level.c, menu.c and game.c */

void level_play(struct player *player);
void menu_show(void);
/* Gives the number of enemies killed. */
int game_run(int cycles);

#endif
