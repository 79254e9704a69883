/* Replays the timeline of assets with the sizes of a manifest. */
#include "analyses/prices/price.h"

#include "analyses/prices/audit.h"

static bool is_selected(const struct history *history, const struct asset *asset,
                        const struct selector *selector)
{
    struct subject subject = {.type = asset->type, .key = asset->key};
    if (!selector || selector_matches(selector, &subject))
        return true;
    for (const struct stay *stay = asset->first; stay && selector_needs_stack(selector);
         stay = stay->next) {
        subject.stack = context_stack(history->context, stay->load_stack);
        if (selector_matches(selector, &subject))
            return true;
    }
    return false;
}

struct pricing {
    const char *platform;
    const struct selector *selector;
    const char *logical_type; /* if set, only the manifest's resources of this type */
};

enum { UNSELECTED = -1, AS_RECORDED = -2 };

static int64_t price_of(const struct history *history, const struct asset *asset,
                        const struct pricing *pricing)
{
    const struct manifest *manifest = history->context->settings->manifest;
    const struct descriptor *descriptor =
        manifest && pricing->platform ? manifest_find_like(manifest, asset->key) : NULL;
    if (!is_selected(history, asset, pricing->selector) ||
        (pricing->logical_type &&
         !(descriptor && g_str_equal(descriptor->logical_type, pricing->logical_type))))
        return UNSELECTED;
    const struct implementation *implementation = descriptor_on(descriptor, pricing->platform);
    return implementation ? implementation->bytes : AS_RECORDED;
}

/* A manifest may claim any size, so sums stop at the largest number instead of wrapping. */
static int64_t clamped(__int128 bytes)
{
    return bytes > INT64_MAX ? INT64_MAX : (int64_t)bytes;
}

static void add_process(struct price *price, const struct history *history,
                        const struct pricing *pricing)
{
    const struct asset *assets = (const struct asset *)(void *)history->assets->data;
    g_autofree int64_t *prices = g_new(int64_t, history->assets->len + 1);
    __int128 bytes = 0, final_bytes = 0, loaded = price->loaded_bytes;
    int64_t count = 0, final_count = 0;
    EACH (const struct asset, asset, history->assets) {
        int64_t each = prices[asset - assets] = price_of(history, asset, pricing);
        if (each == UNSELECTED)
            continue;
        price->assets++;
        price->unpriced += each == AS_RECORDED;
        price->is_estimate |= asset->stays < asset->loads;
        each = each == AS_RECORDED ? asset->bytes : each;
        loaded += (__int128)each * MAX(asset->loads - asset->failures, 0);
        final_bytes += (__int128)each * asset->live_copies;
        final_count += asset->live_copies;
        price->peak_count = MAX(price->peak_count, asset->most_copies);
        if (asset->stays < asset->loads)
            price->peak_bytes =
                MAX(price->peak_bytes, clamped((__int128)each * asset->most_copies));
    }
    EACH (const struct shift, shift, history->timeline) {
        const struct stay *stay = shift->stay;
        int64_t each = prices[stay->asset - assets], sign = shift->is_unload ? -1 : 1;
        if (each == UNSELECTED || (stay->ready_ns == NEVER && !stay->bytes))
            continue;
        bytes += sign * (each == AS_RECORDED ? stay->bytes : each);
        count += sign;
        price->peak_bytes = MAX(price->peak_bytes, clamped(bytes));
        price->peak_count = MAX(price->peak_count, count);
    }
    price->loaded_bytes = clamped(loaded);
    price->final_bytes = MAX(price->final_bytes, clamped(final_bytes));
    price->final_count = MAX(price->final_count, final_count);
    price->peak_bytes = MAX(price->peak_bytes, price->final_bytes);
    price->peak_count = MAX(price->peak_count, price->final_count);
}

static struct price price_all(const GPtrArray *histories, struct pricing pricing)
{
    struct price price = {0};
    for (unsigned i = 0; i < histories->len; i++)
        add_process(&price, histories->pdata[i], &pricing);
    return price;
}

struct price price_run(struct context *context, const char *platform,
                       const struct selector *selector)
{
    g_autoptr(GPtrArray) histories = histories_load(context);
    return price_all(histories, (struct pricing){.platform = platform, .selector = selector});
}

static void add_row(struct viz_node *table, const char *name, struct price price)
{
    VIZ_ROW(table, viz_text(name), viz_bytes(price.peak_bytes), viz_bytes(price.final_bytes),
            viz_bytes(price.loaded_bytes), viz_count(price.assets), viz_count(price.unpriced),
            viz_flag(price.is_estimate));
}

static struct viz_node *add_table(struct viz_node *section, const char *key, struct viz_column name)
{
    const struct viz_column columns[] = {name,
                                         {"peak_bytes", "peak"},
                                         {"final_bytes", "at the end"},
                                         {"loaded_bytes", "loaded in all"},
                                         {"asset_count", "assets"},
                                         {"unpriced_count", "unpriced"},
                                         {"estimated", NULL},
                                         {0}};
    return viz_table(section, key, NULL, columns);
}

static void show_types(const struct settings *settings, const GPtrArray *histories,
                       struct viz_node *section)
{
    enum { MOST_TYPES = 32 };
    struct viz_node *table =
        add_table(section, "types", (struct viz_column){"logical_type", "type"});
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const GPtrArray *descriptors = settings->manifest->descriptors;
    for (unsigned i = 0;
         settings->platform && i < descriptors->len && g_hash_table_size(seen) < MOST_TYPES; i++) {
        const char *type = ((const struct descriptor *)descriptors->pdata[i])->logical_type;
        if (g_hash_table_add(seen, (void *)type))
            add_row(table, type,
                    price_all(histories, (struct pricing){settings->platform, NULL, type}));
    }
}

void price_show(struct context *context, const GPtrArray *histories, unsigned limit,
                struct viz_node *document)
{
    const struct settings *settings = context->settings;
    if (!settings->manifest) {
        viz_field(document, "manifest", NULL, viz_null());
        return;
    }
    g_autoptr(GPtrArray) loaded = histories ? NULL : histories_load(context);
    histories = histories ?: loaded;
    struct viz_node *section = viz_section(document, "manifest", "Assets by the manifest");
    viz_field(section, "platform", NULL, viz_text(settings->platform));
    struct price recorded = price_all(histories, (struct pricing){0});
    viz_field(section, "recorded_peak_bytes", "peak as recorded", viz_bytes(recorded.peak_bytes));
    struct viz_node *table =
        add_table(section, "prices", (struct viz_column){"platform", "platform"});
    for (char **name = (char **)settings->manifest->platforms->pdata; *name; name++)
        if (!settings->platform || g_str_equal(*name, settings->platform))
            add_row(table, *name, price_all(histories, (struct pricing){.platform = *name}));
    if (recorded.is_estimate)
        viz_paragraph(section, VIZ_MUTED, "Not every stay was kept, so peaks may be too low.");
    show_types(settings, histories, section);
    audit_show(settings, histories, limit, section);
}
