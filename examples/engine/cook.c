/* Generates the assets, manifest.txt for the engine and manifest.json for `track --manifest`. */
#include "engine.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { TERRAIN_TILES = 6, OPEN_FOLDERS = 4 };

static const struct graph goblin_graph = {{
    [PATROL] = {.frames = 12, .speed = 1, .next = CHASE},
    [CHASE] = {.frames = 8, .speed = 2, .next = ATTACK},
    [ATTACK] = {.frames = 4, .speed = 0, .next = REST},
    [REST] = {.frames = 6, .speed = 0, .next = PATROL},
}};

struct kitchen {
    const char *folder;
    FILE *text, *json;
    int asset_count;
};

/* Keys with a space before each. */
struct needs {
    char text[MOST_NEEDS * KEY_SIZE];
};

static void need(struct needs *needs, struct key key)
{
    size_t used = strlen(needs->text);
    snprintf(needs->text + used, sizeof needs->text - used, " %s", key.text);
}

static FILE *create(const char *folder, const char *key)
{
    char path[PATH_MAX];
    const char *slash = strchr(key, '/');
    snprintf(path, sizeof path, "%s/%.*s", folder, slash ? (int)(slash - key) : 0, key);
    mkdir(path, 0777);
    FILE *file = asset_file(folder, key, "w");
    if (!file)
        die("cannot write %s/%s: %s", folder, key, strerror(errno));
    return file;
}

static void finish(FILE *file)
{
    if (ferror(file) || fclose(file) != 0)
        die("cannot write the assets: %s", strerror(errno));
}

static void describe(struct kitchen *kitchen, const char *key, enum asset_type type, size_t bytes)
{
    bool is_texture = type == TEXTURE;
    fprintf(kitchen->json,
            "%s\n  {\"resource_id\": \"%s\", \"logical_type\": \"%s\",\n"
            "   \"platform_implementations\": {\n"
            "     \"pc\": {\"format\": \"%s\", \"path\": \"%s\", \"size_bytes\": %zu},\n"
            "     \"mobile\": {\"format\": \"%s\", \"path\": \"%s\", \"size_bytes\": %zu%s}}}",
            kitchen->asset_count++ ? "," : "[", key, type_names[type], is_texture ? "bc7" : "raw",
            key, bytes, is_texture ? "astc" : "raw", key, is_texture ? bytes / 4 : bytes,
            is_texture ? ", \"fallback_format\": \"etc2\"" : "");
}

static struct key add(struct kitchen *kitchen, struct key key, enum asset_type type, size_t bytes,
                      const struct needs *needs)
{
    unsigned char *content = memset(allocate(bytes), 1 + kitchen->asset_count, bytes);
    if (type == GRAPH)
        memcpy(content, &goblin_graph, sizeof goblin_graph);
    FILE *file = create(kitchen->folder, key.text);
    fwrite(content, 1, bytes, file);
    finish(file);
    free(content);

    fprintf(kitchen->text, "%s %s %zu%s\n", key.text, type_names[type], bytes,
            needs ? needs->text : "");
    describe(kitchen, key.text, type, bytes);
    return key;
}

static struct key add_material(struct kitchen *kitchen, const char *name)
{
    struct needs needs = {""};
    need(&needs, add(kitchen, make_key("textures/%s.png", name), TEXTURE, 8 * KIB, NULL));
    return add(kitchen, make_key("materials/%s.material", name), MATERIAL, 256, &needs);
}

static void add_common(struct kitchen *kitchen)
{
    struct needs needs = {""};
    need(&needs, add_material(kitchen, "goblin"));
    need(&needs, add_material(kitchen, "glow"));
    need(&needs, add(kitchen, make_key("ai/goblin.graph"), GRAPH, sizeof goblin_graph, NULL));
    need(&needs, add(kitchen, make_key("sounds/fanfare.wav"), SOUND, 16 * KIB, NULL));
    for (int i = 0; i < RAIN_SPRITES; i++)
        need(&needs, add(kitchen, make_key("textures/rain_%d.png", i), TEXTURE, 512, NULL));
    add(kitchen, make_key("common.bundle"), BUNDLE, 128, &needs);
    add(kitchen, make_key("ui/low_health.png"), TEXTURE, 4 * KIB, NULL);
    add(kitchen, make_key("ui/credits.png"), TEXTURE, 32 * KIB, NULL);
}

/* A level's entrance is the small part that is worth prefetching. */
static void add_level(struct kitchen *kitchen, const char *name)
{
    struct needs entrance = {""}, level = {""};
    need(&entrance, add_material(kitchen, make_key("%s_gate", name).text));
    need(&level, add(kitchen, make_key("levels/%s.entrance", name), BUNDLE, KIB, &entrance));
    for (int i = 0; i < TERRAIN_TILES; i++)
        need(&level, add(kitchen, make_key("terrain/%s_%d.png", name, i), TEXTURE, 64 * KIB, NULL));
    add(kitchen, make_key("levels/%s.level", name), BUNDLE, 4 * KIB, &level);
    add(kitchen, make_key("levels/%s.meta", name), METADATA, 64, NULL);
    add(kitchen, make_key("ui/%s_elder.png", name), TEXTURE, 4 * KIB, NULL);
}

void cook(const char *folder)
{
    struct kitchen kitchen = {.folder = folder,
                              .text = create(folder, "manifest.txt"),
                              .json = create(folder, "manifest.json")};
    add_common(&kitchen);
    for (enum place place = 0; place < PLACES; place++)
        add_level(&kitchen, place_name(place));
    fputs("\n]\n", kitchen.json);
    finish(kitchen.text);
    finish(kitchen.json);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void remove_cooked(const char *folder)
{
    nftw(folder, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
