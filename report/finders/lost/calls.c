/* Groups allocating stacks by the program's call, and sums each call up when it is asked for. */
#include "finders/lost/calls.h"

#include "core/installed.h"
#include "finders/lost/calls.sql.h"

#include <string.h>

struct call_site {
    struct viz_stack inside;
    int64_t free_stack, total_count, live_count;
};

struct call {
    uint32_t process;
    struct viz_stack caller;
    GArray *sites; /* NULL once they are summed up */
    struct call_summary summary;
};

struct library_calls {
    struct context *context;
    GHashTable *calls; /* NULL until the first is asked for */
};

static bool has_word(char **words, const char *const *choices)
{
    for (; *words; words++)
        if (g_strv_contains(choices, *words))
            return true;
    return false;
}

static bool says_it_makes(char **words)
{
    static const char *const verbs[] = {
        "new",    "create",    "allocate", "open",    "load", "read",    "parse", "get",   "copy",
        "clone",  "duplicate", "build",    "compile", "gen",  "from",    "to",    "query", "find",
        "choose", "list",      "connect",  "error",   "ref",  "acquire", NULL};
    static const char *const endings[] = {"alloc", "dup", "printf"};
    for (char **word = words; *word; word++) {
        if (g_str_equal(*word, "make") && g_strcmp0(word[1], "current") != 0)
            return true;
        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
            if (g_str_has_suffix(*word, endings[i]))
                return true;
    }
    return has_word(words, verbs);
}

enum call_verb call_verb(const char *function)
{
    static const char *const ends[] = {"destroy", "free",      "delete", "close",    "unref",
                                       "release", "terminate", "quit",   "shutdown", NULL};
    static const char *const acts[] = {"show",  "draw",   "paint",  "present", "swap",
                                       "flush", "finish", "submit", "current", NULL};
    static const char *const sets_up[] = {"init",  "initialize", "initialise", "setup",
                                          "start", "startup",    NULL};
    static const char *const loops[] = {"main", "exec", "run", "loop", NULL};
    g_auto(GStrv) words = name_words(function);
    if (function && strchr(function, '~'))
        return VERB_ENDS;
    if (says_it_makes(words))
        return VERB_MAKES;
    /* In GLib, g_task_finish and its like hand over a result. */
    if (has_word(words, acts) && !g_str_has_suffix(function, "_finish"))
        return VERB_ACTS;
    return has_word(words, ends)      ? VERB_ENDS
           : has_word(words, sets_up) ? VERB_SETS_UP
           : has_word(words, loops)   ? VERB_LOOPS
                                      : VERB_PLAIN;
}

struct cut_stack cut_stack(const struct viz_stack *stack, const char *executable)
{
    struct cut_stack cut = {.inside.frames = stack->frames};
    for (size_t i = 0; i < stack->count; i++) {
        const struct viz_frame *frame = stack->frames[i];
        if (frame_owner(frame) == OWNER_RUNTIME)
            continue;
        if (!is_installed_library(frame, executable)) {
            cut.caller = (struct viz_stack){stack->count - i, stack->frames + i};
            break;
        }
        cut.entry = frame;
        cut.inside.count = i + 1;
    }
    return cut;
}

static bool is_same_stack(struct viz_stack a, struct viz_stack b)
{
    return a.count == b.count &&
           (!a.count || memcmp(a.frames, b.frames, a.count * sizeof(void *)) == 0);
}

static guint call_hash(const void *key)
{
    const struct call *call = key;
    guint hash = call->process;
    for (size_t i = 0; i < call->caller.count; i++)
        hash = hash * 31 + g_direct_hash(call->caller.frames[i]);
    return hash;
}

static gboolean call_equal(const void *left, const void *right)
{
    const struct call *a = left, *b = right;
    return a->process == b->process && is_same_stack(a->caller, b->caller);
}

static void call_free(void *data)
{
    struct call *call = data;
    g_clear_pointer(&call->sites, g_array_unref);
    g_free(call);
}

struct library_calls *library_calls_new(struct context *context)
{
    return g_memdup2(&(struct library_calls){.context = context}, sizeof(struct library_calls));
}

void library_calls_free(struct library_calls *calls)
{
    g_clear_pointer(&calls->calls, g_hash_table_unref);
    g_free(calls);
}

static struct cut_stack cut_of(struct context *context, uint32_t process, int64_t stack)
{
    return cut_stack(context_stack(context, stack), context_process(context, process)->executable);
}

static void load(struct library_calls *calls)
{
    calls->calls = g_hash_table_new_full(call_hash, call_equal, call_free, NULL);
    EACH_ROW (row, sql_sites(calls->context->record)) {
        struct call key = {.process = (uint32_t)row->process};
        struct cut_stack cut = cut_of(calls->context, key.process, row->stack);
        if (!cut.entry || !cut.caller.count)
            continue;
        key.caller = cut.caller;
        struct call *call = g_hash_table_lookup(calls->calls, &key);
        if (!call) {
            key.sites = g_array_new(FALSE, FALSE, sizeof(struct call_site));
            g_hash_table_add(calls->calls, call = g_memdup2(&key, sizeof key));
        }
        struct call_site site = {cut.inside, row->free_stack, row->total_count, row->live_count};
        g_array_append_val(call->sites, site);
    }
}

static bool keep_nearest(struct viz_stack *nearest, struct viz_stack candidate)
{
    if (nearest->count && nearest->count <= candidate.count)
        return false;
    *nearest = candidate;
    return true;
}

static void count_nearest(struct viz_stack *nearest, int64_t *count, const struct call_site *site)
{
    if (keep_nearest(nearest, site->inside))
        *count = 0;
    if (nearest->count == site->inside.count)
        *count = MAX(*count, site->total_count);
}

/* What another library allocated for the called one is as likely a cache as a result. */
static bool is_made_by_called_library(struct viz_stack inside)
{
    size_t i = 0;
    while (frame_owner(inside.frames[i]) == OWNER_RUNTIME)
        i++;
    return g_strcmp0(inside.frames[i]->module, inside.frames[inside.count - 1]->module) == 0;
}

static void add_site(struct context *context, struct call *call, const struct call_site *site)
{
    struct call_summary *summary = &call->summary;
    count_nearest(&summary->any, &summary->any_count, site);
    if (site->live_count) {
        keep_nearest(&summary->never_freed, site->inside);
        keep_nearest(&summary->survivor, site->inside);
        return;
    }
    struct cut_stack end = cut_of(context, call->process, site->free_stack);
    if (is_same_stack(end.caller, call->caller)) {
        count_nearest(&summary->scratch, &summary->scratch_count, site);
    } else if (end.caller.count) {
        keep_nearest(&summary->survivor, site->inside);
        /* A function that leaves by a jump, as all of SDL's do, has no name on the stack. */
        if (end.entry && (!end.entry->function || call_verb(end.entry->function) == VERB_ENDS) &&
            is_made_by_called_library(site->inside))
            keep_nearest(&summary->given_back, site->inside);
    }
}

struct call_summary library_calls_summary(struct library_calls *calls, uint32_t process,
                                          struct viz_stack caller)
{
    if (!calls->calls)
        load(calls);
    struct call *call =
        g_hash_table_lookup(calls->calls, &(struct call){process, .caller = caller});
    if (!call)
        return (struct call_summary){0};
    for (unsigned i = 0; call->sites && i < call->sites->len; i++)
        add_site(calls->context, call, &g_array_index(call->sites, struct call_site, i));
    g_clear_pointer(&call->sites, g_array_unref);
    return call->summary;
}
