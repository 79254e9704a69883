/* Chooses updates by the innermost function that they lie in, whether it was inlined or not. */
#include "probes/plan_updates.h"

#include "probes/functions.h"
#include "probes/origins.h"
#include "probes/updates.h"
#include "symbols/image.h"

#include <fnmatch.h>

static const char nameless[] = "(no symbol)";

struct planning {
    struct updates updates;
    struct image *image;
    GStringChunk *strings;
    GArray *frames;
};

/* NULL where it may be data. */
static char *function_at(struct planning *planning, uint64_t address)
{
    image_frames(planning->image, address, g_array_set_size(planning->frames, 0));
    const char *name = planning->frames->len
                           ? g_array_index(planning->frames, struct source_frame, 0).function
                           : NULL;
    if (!name && planning->updates.has_data)
        return NULL;
    char *plain = g_strdup(name ?: nameless);
    drop_template_arguments(plain);
    if (strlen(plain) >= WIRE_NAME_BYTES)
        *g_utf8_find_prev_char(plain, plain + WIRE_NAME_BYTES) = '\0';
    return plain;
}

static bool is_named(const struct probe_rule *rule, const char *function)
{
    for (unsigned i = 0; i < rule->functions->len; i++)
        if (g_str_equal(rule->functions->pdata[i], function) ||
            fnmatch(rule->functions->pdata[i], function, 0) == 0)
            return true;
    return false;
}

static void plan_rule(struct planning *planning, struct probes *probes, uint16_t number,
                      GArray *patches)
{
    const GArray *all = planning->updates.all;
    for (unsigned i = 0;
         i < all->len && patches->len + probes->patch_count < WIRE_MAX_PATCHES / 8 * 7; i++) {
        const struct update *update = &g_array_index(all, struct update, i);
        g_autofree char *function = function_at(planning, update->address);
        struct wire_patch patch;
        if (!function || !is_named(rule_at(probes, number), function) ||
            !updates_make_patch(&planning->updates, update, &patch))
            continue;
        patch.rules[patch.rule_count++] = number;
        g_strlcpy(patch.symbol, function, sizeof patch.symbol);
        g_array_append_val(patches, patch);
    }
}

static void begin(struct planning *planning, const struct elf_file *file, const GArray *patches)
{
    enum { STRING_CHUNK_BYTES = 1 << 16 };
    updates_find(&planning->updates, file);
    for (unsigned i = 0; i < patches->len; i++)
        updates_reserve(&planning->updates, g_array_index(patches, struct wire_patch, i).address,
                        WIRE_JUMP_BYTES);
    planning->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
    planning->image = image_new(file->mapping, NULL, planning->strings);
    planning->frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
}

void plan_updates(struct probes *probes, const struct probed_module *module,
                  const struct elf_file *file, bool can_patch, GArray *patches)
{
    struct planning planning = {0};
    for (unsigned number = 0; number < probes->set->rules->len; number++) {
        const struct probe_rule *rule = rule_at(probes, number);
        probes->rules[number].was_found |=
            rule->action == PROBE_UPDATE || (rule->type && rule->type->take);
        if (rule->action != PROBE_UPDATE || module->is_runtime ||
            (path_is_packaged(file->mapping->path) &&
             !module_is_among(file->mapping->path, rule->probe->count_libraries)))
            continue;
        if (!can_patch) {
            run_gap(probes->run, 0, "%s: counts can be watched only in x86-64 code",
                    rule->probe->name);
            continue;
        }
        if (!planning.image)
            begin(&planning, file, patches);
        plan_rule(&planning, probes, (uint16_t)number, patches);
    }
    if (!planning.image)
        return;
    updates_clear(&planning.updates);
    image_free(planning.image);
    g_string_chunk_free(planning.strings);
    g_array_unref(planning.frames);
}
