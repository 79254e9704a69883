/* Works out every way in which a run can fail to look for a finding. */
#include "commands/gate/searches.h"

#include "commands/gate/searches.sql.h"
#include "findings/signature.h"

#include <string.h>

#define KIND(name) (1U << KIND_##name)
#define ALL_KINDS (~0U)
#define KINDS_AT_TEARDOWN (KIND(DEAD_OWNER) | KIND(REF_CYCLE) | KIND(UNRELEASED))

enum limit {
    LIMIT_PARTIAL,
    LIMIT_HEAP_SAMPLE,
    LIMIT_OBJECT_SAMPLE,
    LIMIT_CALLER_ONLY,
    LIMIT_NO_SCAN,
    LIMIT_NO_TEARDOWN,
    LIMIT_NO_EXIT,
    LIMIT_NO_CYCLES,
    LIMIT_NO_FRAMES,
    LIMIT_FEW_FRAMES,
    LIMITS
};

static const struct {
    unsigned kinds; /* that it can hide */
    const char *reason;
    /* Only of a limit that hides the same each time. What was found despite it will be again. */
    const char *condition;
    bool hides_sites; /* so a record says nothing by lacking one */
} limits[LIMITS] = {
    [LIMIT_PARTIAL] = {ALL_KINDS, "the run is incomplete or failed", NULL, true},
    [LIMIT_HEAP_SAMPLE] = {KIND(OVER_RELEASE) | KIND(DEAD_OWNER) | KIND(LOST) | KIND(STAIR_STEP) |
                               KIND(BURST),
                           "the heap was sampled", NULL, true},
    [LIMIT_OBJECT_SAMPLE] = {~KIND(LOST), "the objects were sampled", NULL, true},
    [LIMIT_CALLER_ONLY] = {ALL_KINDS, "only callers were recorded", "caller-only", true},
    [LIMIT_NO_SCAN] = {KIND(REF_CYCLE), "no scan looked for holders", "no-scan", false},
    [LIMIT_NO_TEARDOWN] = {KINDS_AT_TEARDOWN, "the run had no teardown", "no-teardown", false},
    [LIMIT_NO_EXIT] = {KINDS_AT_TEARDOWN, "a process with objects did not exit", "no-exit", false},
    [LIMIT_NO_CYCLES] = {KIND(STAIR_STEP), "the run has no cycle marks", "no-cycles", false},
    [LIMIT_NO_FRAMES] = {KIND(RELOAD_CHURN) | KIND(ACQUIRE_STORM) | KIND(SCENE_OVERLAP) |
                             KIND(LOAD_HEALTH),
                         "the run has no frames", "no-frames", false},
    [LIMIT_FEW_FRAMES] = {KIND(BURST), "the run has too few frames", NULL, false},
};

struct search {
    struct context *context;
    bool has[LIMITS];
    const char *why_unchecked[KIND_LIMIT]; /* as the finders say */
    GPtrArray *probes;
    GHashTable *types;  /* as in signatures */
    GHashTable *places; /* of all frames, as in signatures; NULL until needed */
};

/* A signature, taken apart. */
struct sought {
    enum kind kind;
    const char *place, *type; /* the type may be NULL */
    const GPtrArray *conditions;
};

static void find_limits(struct search *search, struct context *context)
{
    bool *has = search->has;
    has[LIMIT_HEAP_SAMPLE] = context->heap_sample_bytes != 0;
    has[LIMIT_OBJECT_SAMPLE] = context->object_sample < 1;
    has[LIMIT_CALLER_ONLY] = context->caller_only;
    has[LIMIT_NO_TEARDOWN] = context->no_teardown;
    EACH_ROW (row, sql_extent(context->record)) {
        has[LIMIT_NO_SCAN] = !row->scans;
        has[LIMIT_NO_EXIT] = row->lacks_exit;
        has[LIMIT_NO_CYCLES] = !row->has_cycles;
        has[LIMIT_NO_FRAMES] = !row->frames;
        has[LIMIT_FEW_FRAMES] =
            (double)row->frames < context_threshold(context, THRESHOLD_FRAMES_START_UP) +
                                      context_threshold(context, THRESHOLD_BURST_MIN_FRAMES);
    }
}

struct search *search_new(struct context *context, const struct findings *findings, bool is_partial)
{
    struct search *search = g_new(struct search, 1);
    *search = (struct search){
        .context = context,
        .has[LIMIT_PARTIAL] = is_partial,
        .probes = g_ptr_array_new(),
        .types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    find_limits(search, context);
    for (unsigned kind = 0; kind < KIND_LIMIT; kind++)
        search->why_unchecked[kind] = context_text(context, findings->why_unchecked[kind]);
    if (search->has[LIMIT_NO_CYCLES])
        search->why_unchecked[KIND_STAIR_STEP] = NULL; /* that limit says it, and can be waived */
    EACH_ROW (row, sql_probes(context->record))
        g_ptr_array_add(search->probes, (void *)context_text(context, row->name ?: ""));
    EACH_ROW (row, sql_types(context->record))
        g_hash_table_add(search->types, g_strdelimit(viz_printable(row->type), "#", '_'));
    return search;
}

void search_free(struct search *search)
{
    g_ptr_array_unref(search->probes);
    g_hash_table_unref(search->types);
    g_clear_pointer(&search->places, g_hash_table_unref);
    g_free(search);
}

static bool contains(const GPtrArray *texts, const char *text)
{
    return text && g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

static bool can_hide(const struct search *search, enum limit limit, enum kind kind)
{
    return search->has[limit] && limits[limit].kinds >> kind & 1;
}

void searches_add_conditions(const GPtrArray *searches, const struct finding *finding,
                             GPtrArray *conditions)
{
    for (unsigned i = 0; i < searches->len; i++) {
        const struct search *search = searches->pdata[i];
        if (search->context != finding->context)
            continue;
        if (finding->type && finding->kind != KIND_LOST)
            g_ptr_array_extend(conditions, search->probes, NULL, NULL);
        for (enum limit limit = 0; limit < LIMITS; limit++)
            if (limits[limit].condition && can_hide(search, limit, finding->kind))
                g_ptr_array_add(conditions, (void *)limits[limit].condition);
    }
}

static bool is_probe(const char *condition)
{
    for (enum limit limit = 0; limit < LIMITS; limit++)
        if (g_strcmp0(limits[limit].condition, condition) == 0)
            return false;
    return true;
}

/* A type that a record lacks may be gone from the program, or merely not followed. */
static const char *why_type_was_missed(const struct search *search, const struct sought *sought)
{
    if (!sought->type || sought->kind == KIND_LOST ||
        g_hash_table_contains(search->types, sought->type))
        return NULL;
    bool names_probe = false;
    for (unsigned i = 0; i < sought->conditions->len; i++) {
        const char *condition = sought->conditions->pdata[i];
        if (is_probe(condition) && !contains(search->probes, condition))
            return "a probe that it was recorded with was not given";
        names_probe |= is_probe(condition);
    }
    bool has_annotations = g_hash_table_size(search->types) && !search->probes->len;
    return names_probe || has_annotations ? NULL : "no object of its type was recorded";
}

static const char *why_missed(const struct search *search, const struct sought *sought,
                              bool *hides_sites)
{
    const char *why = NULL;
    for (enum limit limit = 0; limit < LIMITS; limit++) {
        if (can_hide(search, limit, sought->kind) &&
            !contains(sought->conditions, limits[limit].condition)) {
            why = why ?: limits[limit].reason;
            *hides_sites |= limits[limit].hides_sites;
        }
    }
    return why ?: search->why_unchecked[sought->kind] ?: why_type_was_missed(search, sought);
}

static bool has_place(struct search *search, const char *place)
{
    if (!search->places) {
        search->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        struct context *context = search->context;
        EACH_ROW (row, sql_stacks(context->record)) {
            const struct viz_stack *stack = context_stack(context, row->id);
            for (size_t i = 0; i < stack->count; i++)
                if (g_hash_table_add(seen, (void *)stack->frames[i]))
                    g_hash_table_add(search->places, signature_of_frame(stack->frames[i]));
        }
    }
    return g_hash_table_contains(search->places, place);
}

/* The next colon that is not part of a C++ name, or NULL. */
static char *next_separator(char *text)
{
    while ((text = strchr(text, ':')) && text[1] == ':')
        text += strlen("::");
    return text;
}

/* Cuts up "kind:file:function" or "kind:file:function:type". */
static bool take_apart(char *family, struct sought *sought)
{
    char *after_kind = strchr(family, ':');
    char *after_file = after_kind ? strchr(after_kind + 1, ':') : NULL;
    if (!after_file)
        return false;
    char *after_function = next_separator(after_file + 1);
    *after_kind = '\0';
    sought->place = after_kind + 1;
    if (after_function) {
        *after_function = '\0';
        sought->type = after_function + 1;
    }
    return kind_by_name(family, &sought->kind, NULL);
}

const char *searches_why_missed(const GPtrArray *searches, const char *signature,
                                const GPtrArray *conditions)
{
    g_autofree char *family = signature_family(signature);
    struct sought sought = {.conditions = conditions};
    if (!take_apart(family, &sought))
        return "its signature is not one that this track makes";
    bool was_looked_for = false;
    for (unsigned i = 0; i < searches->len && !was_looked_for; i++)
        was_looked_for = !why_missed(searches->pdata[i], &sought, &(bool){false});

    /* Once one record has looked, the others matter only if they ran the code in question. */
    for (unsigned i = 0; i < searches->len; i++) {
        bool hides_sites = false;
        const char *why = why_missed(searches->pdata[i], &sought, &hides_sites);
        if (why && (!was_looked_for || hides_sites || has_place(searches->pdata[i], sought.place)))
            return why;
    }
    return NULL;
}
