/* Reads manifests, and finds the descriptor of a key. */
#include "config/manifest/manifest.h"

#include "core/keys.h"
#include "input/spelling.h"

enum { MOST_PLATFORMS = 64 };

static void free_file(void *file)
{
    json_file_free(file);
}

struct manifest *manifest_new(void)
{
    struct manifest *manifest = g_new(struct manifest, 1);
    *manifest = (struct manifest){
        .descriptors = g_ptr_array_new_with_free_func(g_free),
        .platforms = g_ptr_array_new(),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .by_path = g_hash_table_new(g_str_hash, g_str_equal),
        .by_likeness = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .files = g_ptr_array_new_with_free_func(free_file),
    };
    g_ptr_array_add(manifest->platforms, NULL);
    return manifest;
}

void manifest_free(struct manifest *manifest)
{
    if (!manifest)
        return;
    g_ptr_array_unref(manifest->descriptors);
    g_ptr_array_unref(manifest->platforms);
    g_hash_table_unref(manifest->by_id);
    g_hash_table_unref(manifest->by_path);
    g_hash_table_unref(manifest->by_likeness);
    g_ptr_array_unref(manifest->files);
    g_free(manifest);
}

/* An engine keeps its own keys in the same file, so only a near miss of ours is a mistake. */
static void refuse_misspellings(struct item object, const char *const *keys)
{
    for (const char *key = NULL; (key = item_next_key(object, key));) {
        const char *meant = spelling_nearest(key, keys);
        if (meant && !item_exists(item_get(object, meant)))
            item_fail(object, "unknown key \"%s\"; did you mean \"%s\"?", key, meant);
    }
}

static void add_platform(struct manifest *manifest, struct item item, const char *name)
{
    GPtrArray *platforms = manifest->platforms;
    if (g_strv_contains((const char *const *)platforms->pdata, name))
        return;
    if (platforms->len > MOST_PLATFORMS)
        item_fail(item, "more platforms than the limit of %d", MOST_PLATFORMS);
    else
        g_ptr_array_insert(platforms, (int)platforms->len - 1, (void *)name);
}

static struct implementation read_implementation(struct item object, const char *platform)
{
    static const char *const keys[] = {"format", "path", "size_bytes", "fallback_format", NULL};
    refuse_misspellings(object, keys);
    struct implementation read = {.platform = platform};
    read.format = item_text(item_need(object, "format")) ?: "";
    read.path = item_text(item_need(object, "path")) ?: "";
    read.bytes = (int64_t)item_quantity(item_need(object, "size_bytes"), UNIT_BYTES, 0);
    struct item fallback = item_get(object, "fallback_format");
    read.fallback_format = item_is_null(fallback) ? NULL : item_text(fallback);
    return read;
}

/* They are an object by platform, or a list in which each names its platform. */
static void read_implementations(struct manifest *manifest, struct item all, GArray *read)
{
    bool is_list = item_is_list(all);
    const char *platform = NULL;
    for (size_t i = 0; is_list ? i < item_length(all) : !!(platform = item_next_key(all, platform));
         i++) {
        struct item object = is_list ? item_at(all, i) : item_get(all, platform);
        if (is_list)
            platform = item_text(item_need(object, "platform")) ?: "";
        for (unsigned k = 0; k < MIN(read->len, MOST_PLATFORMS); k++)
            if (g_str_equal(g_array_index(read, struct implementation, k).platform, platform))
                item_fail(object, "the platform \"%s\" is repeated", platform);
        add_platform(manifest, object, platform);
        struct implementation implementation = read_implementation(object, platform);
        g_array_append_val(read, implementation);
    }
}

static void add_first(GHashTable *table, char *name, struct descriptor *descriptor)
{
    g_hash_table_insert(table, name, g_hash_table_lookup(table, name) ?: descriptor);
}

static void add_likeness(struct manifest *manifest, const char *name, struct descriptor *descriptor)
{
    char *normalized = key_normalize(name);
    size_t stem = key_stem_length(normalized);
    if (normalized[stem])
        add_first(manifest->by_likeness, g_strndup(normalized, stem), descriptor);
    add_first(manifest->by_likeness, normalized, descriptor);
}

static void read_descriptor(struct manifest *manifest, struct item object)
{
    static const char *const keys[] = {"resource_id", "logical_type", "platform_implementations",
                                       NULL};
    refuse_misspellings(object, keys);
    const char *id = item_text(item_need(object, "resource_id")) ?: "";
    const char *type = item_text(item_need(object, "logical_type")) ?: "";
    g_autoptr(GArray) read = g_array_new(FALSE, FALSE, sizeof(struct implementation));
    read_implementations(manifest, item_need(object, "platform_implementations"), read);

    struct descriptor *descriptor =
        g_malloc(sizeof *descriptor + read->len * sizeof(struct implementation));
    *descriptor = (struct descriptor){id, type, read->len};
    g_ptr_array_add(manifest->descriptors, descriptor);
    if (!g_hash_table_insert(manifest->by_id, (void *)id, descriptor))
        item_fail(object, "the resource_id \"%.200s\" is repeated", id);
    add_likeness(manifest, id, descriptor);
    for (unsigned i = 0; i < read->len; i++) {
        descriptor->implementations[i] = g_array_index(read, struct implementation, i);
        add_first(manifest->by_path, (char *)descriptor->implementations[i].path, descriptor);
        add_likeness(manifest, descriptor->implementations[i].path, descriptor);
    }
}

static void read_list(struct manifest *manifest, struct item list)
{
    for (size_t i = 0; i < item_length(list); i++)
        read_descriptor(manifest, item_at(list, i));
}

static void read_root_object(struct manifest *manifest, struct item root)
{
    static const char *const lists[] = {"resources", "assets", NULL};
    if (item_exists(item_get(root, "resource_id")) ||
        item_exists(item_get(root, "platform_implementations"))) {
        read_descriptor(manifest, root);
        return;
    }
    refuse_misspellings(root, lists);
    bool has_assets = item_exists(item_get(root, "assets"));
    read_list(manifest, has_assets ? item_get(root, "resources") : item_need(root, "resources"));
    read_list(manifest, item_get(root, "assets"));
}

bool manifest_load(struct manifest *manifest, struct json_file *file, GError **error)
{
    g_ptr_array_add(manifest->files, file);
    struct item root = json_file_root(file);
    if (item_is_list(root))
        read_list(manifest, root);
    else
        read_root_object(manifest, root);
    return json_file_check(file, error);
}

bool manifest_check_platform(const struct manifest *manifest, const char *platform, GError **error)
{
    unsigned index;
    if (!manifest->platforms->pdata[0])
        return fail(error, "the manifest lists no platform, so not \"%.80s\" either", platform);
    return spelling_find(platform, (const char *const *)manifest->platforms->pdata, "platform",
                         &index, error);
}

const struct descriptor *manifest_find(const struct manifest *manifest, const char *key)
{
    return g_hash_table_lookup(manifest->by_id, key) ?: g_hash_table_lookup(manifest->by_path, key);
}

const struct descriptor *manifest_find_like(const struct manifest *manifest, const char *key)
{
    const struct descriptor *exact = manifest_find(manifest, key);
    if (exact)
        return exact;
    g_autofree char *normalized = key_normalize(key);
    return g_hash_table_lookup(manifest->by_likeness, normalized);
}

const struct implementation *descriptor_on(const struct descriptor *descriptor,
                                           const char *platform)
{
    for (size_t i = 0; descriptor && platform && i < descriptor->count; i++)
        if (g_str_equal(descriptor->implementations[i].platform, platform))
            return &descriptor->implementations[i];
    return NULL;
}
