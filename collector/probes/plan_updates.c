/* Chooses updates by the functions that they lie in, whether those were inlined or not. */
#include "probes/plan_updates.h"

#include "probes/functions.h"
#include "probes/origins.h"
#include "probes/updates.h"
#include "symbols/image.h"

#include <fnmatch.h>

enum { MOST_PATCHES = WIRE_MAX_PATCHES / 8 * 7 }; /* the rest are for functions */

static const char nameless[] = "(no symbol)";

struct update_plan {
    struct probes *probes;
    const struct elf_file *file;
    struct image *image; /* NULL until the code is swept */
    struct updates updates;
    GStringChunk *strings;
    GArray *frames;
};

#define EACH_UPDATE(each, plan)                                                           \
    for (struct update * (each) = (struct update *)(void *)all_updates(plan)->data,       \
                         *each##_end = (each) ? (each) + (plan)->updates.all->len : NULL; \
         (each) != each##_end; (each)++)

struct update_plan *update_plan_new(struct probes *probes, const struct elf_file *file)
{
    return g_memdup2(&(struct update_plan){probes, .file = file}, sizeof(struct update_plan));
}

static GArray *all_updates(struct update_plan *plan)
{
    enum { STRING_CHUNK_BYTES = 1 << 16 };
    if (!plan->image) {
        updates_find(&plan->updates, plan->file);
        plan->strings = g_string_chunk_new(STRING_CHUNK_BYTES);
        plan->image = image_new(plan->file->mapping, NULL, plan->strings);
        plan->frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
    }
    return plan->updates.all;
}

/* Fills in the plan's frames and the update's function. False where it may be data. */
static bool look_up(struct update_plan *plan, struct update *update)
{
    image_frames(plan->image, update->address, g_array_set_size(plan->frames, 0));
    const char *name =
        plan->frames->len ? g_array_index(plan->frames, struct source_frame, 0).function : NULL;
    g_autofree char *plain = g_strdup(name ?: nameless);
    drop_template_arguments(plain);
    if (strlen(plain) >= WIRE_NAME_BYTES)
        *g_utf8_find_prev_char(plain, plain + WIRE_NAME_BYTES) = '\0';
    update->function = g_string_chunk_insert_const(plan->strings, plain);
    return name || !plan->updates.has_data;
}

static void choose(struct update *update, size_t rule)
{
    update->is_chosen = true;
    update->rule = (uint16_t)rule;
}

static bool is_innermost_named(const struct probe_rule *rule, const struct update *update)
{
    for (unsigned i = 0; i < rule->functions->len; i++)
        if (g_str_equal(rule->functions->pdata[i], update->function) ||
            fnmatch(rule->functions->pdata[i], update->function, 0) == 0)
            return true;
    return false;
}

/* Where in its object an update's word lies, and how long it is. */
static void *field_of(const struct update *update)
{
    return GSIZE_TO_POINTER((size_t)(uint32_t)update->is.displacement << CHAR_BIT |
                            update->is.bytes);
}

/* A constructor only stores a number. So any store is watched that may be to the same field. */
static void choose_counts(struct update_plan *plan, size_t number)
{
    const struct probe_rule *rule = rule_at(plan->probes, number);
    g_autoptr(GHashTable) fields = g_hash_table_new(NULL, NULL);
    EACH_UPDATE (update, plan) {
        if (update->is_chosen || update->is.form == WIRE_UPDATE_SET_NUMBER ||
            !look_up(plan, update) || !is_innermost_named(rule, update))
            continue;
        choose(update, number);
        if (!rule_is_survey(plan->probes->set, rule))
            g_hash_table_add(fields, field_of(update));
    }
    EACH_UPDATE (update, plan)
        if (update->is.form == WIRE_UPDATE_SET_NUMBER &&
            g_hash_table_contains(fields, field_of(update)) && look_up(plan, update))
            choose(update, number);
}

void update_plan_counts(struct update_plan *plan, const struct probed_module *module,
                        bool can_patch)
{
    struct probes *probes = plan->probes;
    const char *path = plan->file->mapping->path;
    for (unsigned number = 0; number < probes->set->rules->len; number++) {
        const struct probe_rule *rule = rule_at(probes, number);
        probes->rules[number].was_found |=
            rule->action == PROBE_UPDATE || (rule->type && rule->type->take);
        if (rule->action != PROBE_UPDATE || module->is_runtime ||
            (path_is_packaged(path) && !module_is_among(path, rule->probe->count_libraries)))
            continue;
        if (can_patch)
            choose_counts(plan, number);
        else
            run_gap(probes->run, 0, "%s: counts can be watched only in x86-64 code",
                    rule->probe->name);
    }
}

/* The type's rule for the innermost of its functions that the plan's frames have, or -1. */
static int rule_of_frames(const struct update_plan *plan, const struct probe_type *type)
{
    for (unsigned depth = 0; depth < plan->frames->len; depth++) {
        const char *name = g_array_index(plan->frames, struct source_frame, depth).function;
        for (unsigned number = 0; name && number < plan->probes->set->rules->len; number++) {
            const struct probe_rule *rule = rule_at(plan->probes, number);
            for (unsigned i = 0; rule->type == type && i < rule->functions->len; i++)
                if (function_name_matches(rule->functions->pdata[i], name))
                    return (int)number;
        }
    }
    return -1;
}

static bool has_field(const GPtrArray *updates, const struct update *like)
{
    for (unsigned i = 0; i < updates->len; i++) {
        const struct update *update = updates->pdata[i];
        /* Without a displacement, the field's address was worked out beforehand. */
        if (update->is.displacement == like->is.displacement || !update->is.displacement ||
            !like->is.displacement)
            return true;
    }
    return false;
}

bool update_plan_inlined(struct update_plan *plan, const struct probe_type *type)
{
    g_autoptr(GPtrArray) takes = g_ptr_array_new();
    g_autoptr(GPtrArray) releases = g_ptr_array_new();
    EACH_UPDATE (update, plan) {
        int rule =
            !update->is_chosen && update->is.form != WIRE_UPDATE_SET_NUMBER && look_up(plan, update)
                ? rule_of_frames(plan, type)
                : -1;
        if (rule < 0)
            continue;
        update->rule = (uint16_t)rule;
        g_ptr_array_add(rule_at(plan->probes, rule)->action == PROBE_TAKE ? takes : releases,
                        update);
    }
    struct type_state *state = &plan->probes->types[type->number];
    bool has_takes = false;
    for (unsigned i = 0; i < takes->len; i++) {
        struct update *take = takes->pdata[i];
        /* What is only ever raised is a statistic. */
        take->is_chosen = has_field(releases, take);
        has_takes |= take->is_chosen;
        if (take->is_chosen && !state->count_offset)
            state->count_offset = take->is.displacement;
    }
    for (unsigned i = 0; has_takes && i < releases->len; i++)
        ((struct update *)releases->pdata[i])->is_chosen = true;
    return has_takes;
}

void update_plan_finish(struct update_plan *plan, GArray *patches)
{
    if (plan->image) {
        for (unsigned i = 0; i < patches->len; i++)
            updates_reserve(&plan->updates, g_array_index(patches, struct wire_patch, i).address,
                            WIRE_JUMP_BYTES);
        updates_make_patches(&plan->updates, patches,
                             MOST_PATCHES - MIN(plan->probes->patch_count, MOST_PATCHES));
        updates_clear(&plan->updates);
        image_free(plan->image);
        g_string_chunk_free(plan->strings);
        g_array_unref(plan->frames);
    }
    g_free(plan);
}
