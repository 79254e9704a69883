/* Matches sites across rebuilds: chooses the line of each stack, and groups those by function. */
#include "commands/diff/pairs.h"

#include "analyses/holdings/helpers.h"
#include "commands/diff/align.h"
#include "commands/diff/sites.sql.h"
#include "core/site.h"
#include "findings/signature.h"

enum { PATH_DEPTH = 8 };

struct matcher {
    struct side *const *sides;
    GHashTable *frame_names; /* signatures of frames */
    GHashTable *by_path;
    GPtrArray *paths;
    GHashTable *twins[SIDES]; /* each holding's path and figures */
    GHashTable *by_function;
    GPtrArray *functions;
};

static const char *frame_name(struct matcher *matcher, const struct viz_frame *frame)
{
    char *name = g_hash_table_lookup(matcher->frame_names, frame);
    if (!name)
        g_hash_table_insert(matcher->frame_names, (void *)frame, name = signature_of_frame(frame));
    return name;
}

/* All stacks that go through the same functions, in both sides. */
static struct pair *path_of(struct matcher *matcher, const struct holding *holding)
{
    GString *key = g_string_new(space_words[holding->space]);
    g_string_append_printf(key, " %s", holding->name ?: "");
    for (size_t i = 0, depth = 0; i < holding->stack->count && depth < PATH_DEPTH; i++) {
        if (frame_owner(holding->stack->frames[i]) >= OWNER_WRAPPER)
            continue;
        g_string_append(g_string_append_c(key, '\n'),
                        frame_name(matcher, holding->stack->frames[i]));
        depth++;
    }
    return pair_for(matcher->by_path, matcher->paths, g_string_free(key, FALSE), holding->space,
                    holding->name);
}

static GBytes *twin_key(const struct pair *path, const struct holding *holding)
{
    struct {
        const struct pair *path;
        struct figures figures;
    } key = {path, holding->figures};
    return g_bytes_new(&key, sizeof key);
}

static GHashTable *twins_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

static bool has_changed(const struct matcher *matcher, unsigned side, const struct pair *path,
                        const struct holding *holding)
{
    g_autoptr(GBytes) key = twin_key(path, holding);
    return pair_has_changed(path) && !g_hash_table_contains(matcher->twins[!side], key);
}

static GPtrArray *sum_paths(struct matcher *matcher, unsigned side)
{
    const GArray *holdings = matcher->sides[side]->holdings;
    GPtrArray *paths = g_ptr_array_sized_new(holdings->len);
    EACH (const struct holding, holding, holdings) {
        struct pair *path = path_of(matcher, holding);
        figures_add(&path->figures[side], &holding->figures, 1);
        g_hash_table_add(matcher->twins[side], twin_key(path, holding));
        g_ptr_array_add(paths, path);
    }
    return paths;
}

static struct function *function_of(struct matcher *matcher, const struct pair *line, unsigned side)
{
    char *key = g_strjoin("\n", space_words[line->space], frame_name(matcher, line->sites[side]),
                          line->name, NULL);
    struct function *function = g_hash_table_lookup(matcher->by_function, key);
    if (!function) {
        function = g_new(struct function, 1);
        *function = (struct function){{g_ptr_array_new(), g_ptr_array_new()}};
        g_ptr_array_add(matcher->functions, function);
    }
    g_hash_table_insert(matcher->by_function, key, function);
    return function;
}

static bool is_of_references(const struct holding *holding)
{
    return holding->space == SPACE_REFERENCES;
}

/*
 * A helper such as xmalloc() is skipped where it also serves callers that did not change, and one
 * such as retain() always.
 */
static void sum_lines(struct matcher *matcher, unsigned side, const GPtrArray *paths)
{
    const GArray *holdings = matcher->sides[side]->holdings;
    struct context *context = matcher->sides[side]->context;
    struct site_chooser *choosers[] = {site_chooser_new(context),
                                       site_chooser_for_references(context)};
    helpers_review(context);
    for (unsigned i = 0; i < holdings->len; i++) {
        const struct holding *holding = &g_array_index(holdings, struct holding, i);
        site_chooser_add(choosers[is_of_references(holding)], holding->stack,
                         has_changed(matcher, side, paths->pdata[i], holding));
    }
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (unsigned i = 0; i < holdings->len; i++) {
        const struct holding *holding = &g_array_index(holdings, struct holding, i);
        const struct viz_frame *site =
            site_chooser_pick(choosers[is_of_references(holding)], holding->stack);
        char *key =
            g_strdup_printf("%d %p %p", holding->space, (void *)holding->name, (void *)site);
        struct pair *line = pair_for(by_key, lines, key, holding->space, holding->name);
        figures_add(&line->figures[side], &holding->figures, 1);
        line->sites[side] = site;
        if (pair_weight(paths->pdata[i]) >= line->stack_weight) {
            line->stack_weight = pair_weight(paths->pdata[i]);
            line->stack = holding->stack;
        }
    }
    for (unsigned i = 0; i < lines->len; i++)
        g_ptr_array_add(function_of(matcher, lines->pdata[i], side)->lines[side], lines->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(choosers); i++)
        site_chooser_free(choosers[i]);
}

/* Whether the modules that both have are the same files, and none was replaced by another. */
static bool have_same_build(struct side *const *sides)
{
    if (sides[BEFORE]->context == sides[AFTER]->context)
        return true;
    g_autoptr(GHashTable) builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ROW (row, sql_modules(sides[BEFORE]->context->record))
        if (row->build_id)
            g_hash_table_add(builds, g_strdup(row->build_id));
    unsigned strangers = 0, shared = 0;
    EACH_ROW (row, sql_modules(sides[AFTER]->context->record)) {
        if (!row->build_id)
            return false;
        ++*(g_hash_table_contains(builds, row->build_id) ? &shared : &strangers);
    }
    return strangers == 0 || shared >= g_hash_table_size(builds);
}

GPtrArray *pairs_by_site(struct side *const *sides)
{
    g_autoptr(GHashTable) frame_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_function =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) functions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) twins_before = twins_new();
    g_autoptr(GHashTable) twins_after = twins_new();
    struct matcher matcher = {sides,       frame_names, by_path, paths, {twins_before, twins_after},
                              by_function, functions};
    g_autoptr(GPtrArray) paths_before = sum_paths(&matcher, BEFORE);
    g_autoptr(GPtrArray) paths_after = sum_paths(&matcher, AFTER);
    sum_lines(&matcher, BEFORE, paths_before);
    sum_lines(&matcher, AFTER, paths_after);

    GPtrArray *pairs = g_ptr_array_new_with_free_func(g_free);
    bool is_same_build = have_same_build(sides);
    EACH_POINTER (struct function, function, functions) {
        lines_align(function, is_same_build, pairs);
        g_ptr_array_unref(function->lines[BEFORE]);
        g_ptr_array_unref(function->lines[AFTER]);
    }
    pairs_sort(pairs);
    return pairs;
}
