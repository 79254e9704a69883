/* Lists what was loaded but not listed, listed but never used, or listed twice but for case. */
#include "analyses/prices/audit.h"

#include "core/keys.h"
#include "core/tables.h"

/* One list, as two tables: a whole one with keys, and a short one with labels. */
struct listing {
    struct viz_node *section, *whole, *brief;
    unsigned rows, limit;
};

static struct listing listing_new(struct viz_node *parent, unsigned limit, const char *key,
                                  const char *label, const struct viz_column *columns)
{
    struct listing listing = {.section = parent, .limit = limit};
    listing.whole = table_for(FOR_PROGRAMS, parent, key, label, columns);
    listing.brief = table_for(FOR_PEOPLE, parent, key, label, columns);
    return listing;
}

#define LISTING_ROW(listing, ...)                  \
    do {                                           \
        VIZ_ROW((listing).whole, __VA_ARGS__);     \
        if ((listing).rows++ < (listing).limit)    \
            VIZ_ROW((listing).brief, __VA_ARGS__); \
    } while (0)

static void listing_end(const struct listing *listing)
{
    if (listing->rows > listing->limit)
        viz_paragraph(listing->section, VIZ_MUTED, "%s; `track churn --limit 0` lists all.",
                      VIZ_COUNTED(listing->rows - listing->limit, "more rows"));
}

/* Gives the descriptors that were loaded. */
static GHashTable *show_unlisted(const struct manifest *manifest, const GPtrArray *histories,
                                 unsigned limit, struct viz_node *section)
{
    static const struct viz_column columns[] = {
        {"key", "asset"}, {"type", "type"}, {"bytes", "size"}, {"resembles", "priced as"}, {0}};
    struct listing listing =
        listing_new(section, limit, "unlisted", "Loaded but not listed", columns);
    GHashTable *used = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (const struct history, history, histories) {
        EACH (const struct asset, asset, history->assets) {
            const struct descriptor *like = manifest_find_like(manifest, asset->key);
            g_hash_table_add(used, (void *)like);
            if (!like && asset_has_instances(history, asset))
                continue;
            if (!manifest_find(manifest, asset->key) && g_hash_table_add(seen, (void *)asset->key))
                LISTING_ROW(listing, viz_text(asset->key), viz_text(asset->type),
                            viz_bytes(asset->bytes), viz_text(like ? like->id : NULL));
        }
    }
    listing_end(&listing);
    return used;
}

static void show_unused(const struct settings *settings, GHashTable *used, unsigned limit,
                        struct viz_node *section)
{
    static const struct viz_column columns[] = {
        {"resource_id", "resource"}, {"logical_type", "type"}, {"bytes", "size"}, {0}};
    struct listing listing =
        listing_new(section, limit, "unused", "Listed but never used", columns);
    const GPtrArray *all = settings->manifest->descriptors;
    EACH_POINTER (const struct descriptor, descriptor, all) {
        const struct implementation *here = descriptor_on(descriptor, settings->platform);
        if (!g_hash_table_contains(used, descriptor))
            LISTING_ROW(listing, viz_text(descriptor->id), viz_text(descriptor->logical_type),
                        here ? viz_bytes(here->bytes) : viz_null());
    }
    listing_end(&listing);
}

static void show_platform_needs(const struct settings *settings, GHashTable *used, unsigned limit,
                                struct viz_node *section)
{
    static const struct viz_column lacking[] = {
        {"resource_id", "resource"}, {"logical_type", "type"}, {0}};
    static const struct viz_column falling[] = {
        {"resource_id", "resource"}, {"format", "format"}, {"fallback_format", "fallback"}, {0}};
    const GPtrArray *all = settings->manifest->descriptors;
    struct listing listing = listing_new(section, limit, "not_on_platform",
                                         "Used, but not listed for this platform", lacking);
    EACH_POINTER (const struct descriptor, descriptor, all)
        if (settings->platform && g_hash_table_contains(used, descriptor) &&
            !descriptor_on(descriptor, settings->platform))
            LISTING_ROW(listing, viz_text(descriptor->id), viz_text(descriptor->logical_type));
    listing_end(&listing);
    listing = listing_new(section, limit, "fallbacks",
                          "Used, and priced in a format that a device may fall back from", falling);
    EACH_POINTER (const struct descriptor, descriptor, all) {
        const struct implementation *here = descriptor_on(descriptor, settings->platform);
        if (g_hash_table_contains(used, descriptor) && here && here->fallback_format)
            LISTING_ROW(listing, viz_text(descriptor->id), viz_text(here->format),
                        viz_text(here->fallback_format));
    }
    listing_end(&listing);
}

static void show_collisions(const struct manifest *manifest, unsigned limit,
                            struct viz_node *section)
{
    static const struct viz_column columns[] = {
        {"resource_id", "resource"}, {"collides_with", "collides with"}, {0}};
    struct listing listing =
        listing_new(section, limit, "collisions", "Ids that differ only in case", columns);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_POINTER (const struct descriptor, descriptor, manifest->descriptors) {
        const char *id = descriptor->id;
        char *folded = key_fold_case(id);
        const char *first = g_hash_table_lookup(ids, folded);
        if (first)
            LISTING_ROW(listing, viz_text(id), viz_text(first));
        g_hash_table_insert(ids, folded, (void *)(first ?: id));
    }
    listing_end(&listing);
}

void audit_show(const struct settings *settings, const GPtrArray *histories, unsigned limit,
                struct viz_node *section)
{
    g_autoptr(GHashTable) used = show_unlisted(settings->manifest, histories, limit, section);
    show_unused(settings, used, limit, section);
    show_platform_needs(settings, used, limit, section);
    show_collisions(settings->manifest, limit, section);
}
