/* Orders and chooses snapshots. */
#include "analyses/owners/moments.h"

#include "core/arrays.h"

#include <inttypes.h>

/* An end with less than one part in so many of what came before has been torn down. */
enum { TORN_DOWN = 10 };

struct extent {
    const struct heap_snapshot *first, *end; /* of one process */
    unsigned count;
    int64_t most_bytes;
};

static int largest_first(const void *left, const void *right)
{
    return ORDER(((const struct extent *)right)->most_bytes,
                 ((const struct extent *)left)->most_bytes);
}

static GArray *extents_of(const GArray *snapshots)
{
    GArray *extents = g_array_new(FALSE, FALSE, sizeof(struct extent));
    struct extent *last = NULL;
    EACH (const struct heap_snapshot, snapshot, snapshots) {
        if (!last || last->first->process != snapshot->process) {
            g_array_append_vals(extents, &(struct extent){snapshot, .end = snapshot}, 1);
            last = &g_array_index(extents, struct extent, extents->len - 1);
        }
        last->count++;
        last->most_bytes = MAX(last->most_bytes, snapshot->bytes);
        if (last->end->moment != MOMENT_EXIT)
            last->end = snapshot;
    }
    g_array_sort(extents, largest_first);
    return extents;
}

static GPtrArray *list_moments(const GArray *snapshots, bool only_ends)
{
    g_autoptr(GArray) extents = extents_of(snapshots);
    GPtrArray *moments = g_ptr_array_new();
    EACH (const struct extent, extent, extents) {
        g_ptr_array_add(moments, (void *)extent->end);
        for (unsigned i = extent->count; !only_ends && i-- > 0;)
            if (&extent->first[i] != extent->end)
                g_ptr_array_add(moments, (void *)&extent->first[i]);
    }
    return moments;
}

GPtrArray *moments_at_ends(const GArray *snapshots)
{
    return list_moments(snapshots, true);
}

GPtrArray *moments_to_search(const GArray *snapshots)
{
    return list_moments(snapshots, false);
}

/* Leaves out what libraries keep for themselves, such as the buffer of stdout. */
static int64_t own_bytes(struct context *context, const struct heap_snapshot *snapshot)
{
    struct heap_tree *heap = heap_tree_load(context, snapshot);
    int64_t bytes = snapshot->bytes;
    EACH_POINTER (const struct heap_group, group, heap->groups) {
        enum root_kind root = group->field->root;
        if ((root == ROOT_GLOBAL || root == ROOT_MODULE || root == ROOT_RUNTIME) && !group->type &&
            group->stack->count && group->stack->frames[0]->foreign)
            bytes -= group->bytes;
    }
    heap_tree_free(heap);
    return MAX(bytes, 0);
}

const struct heap_snapshot *moment_of_note(struct context *context, const GArray *snapshots,
                                           uint32_t process)
{
    const struct heap_snapshot *end = heap_snapshot_at_end(snapshots, process);
    const struct heap_snapshot *first = (const struct heap_snapshot *)(void *)snapshots->data;
    if (!end || end->moment == MOMENT_MARK || end->moment == MOMENT_GROWTH)
        return end;
    int64_t left = own_bytes(context, end);
    for (const struct heap_snapshot *next = end; next > first && next[-1].process == process;
         next--) {
        if (own_bytes(context, next - 1) / TORN_DOWN > left)
            return next - 1;
        if (left)
            break;
    }
    return end;
}

bool moment_is_at(const struct heap_snapshot *snapshot, const struct mark *mark)
{
    return snapshot->moment == MOMENT_MARK && snapshot->process == mark->process &&
           snapshot->epoch == mark->epoch;
}

const struct heap_snapshot *moment_near(const GArray *snapshots, const char *name,
                                        const struct mark *mark)
{
    bool has_name = heap_snapshot_at_mark(snapshots, mark->process, name) != NULL;
    const struct heap_snapshot *nearest = NULL;
    int64_t least = INT64_MAX, epoch = MAX(mark->epoch, 0);
    EACH (const struct heap_snapshot, snapshot, snapshots) {
        if (snapshot->process != mark->process || (has_name && g_strcmp0(snapshot->mark, name)))
            continue;
        int64_t distance = moment_is_at(snapshot, mark) ? -1 : ABS(snapshot->epoch - epoch);
        if (distance < least) {
            least = distance;
            nearest = snapshot;
        }
    }
    return nearest;
}

const char *moment_words(struct context *context, const struct heap_snapshot *snapshot)
{
    static const char *const glosses[MOMENTS] = {[MOMENT_MARK] = "",
                                                 [MOMENT_GROWTH] = " into the run",
                                                 [MOMENT_EXIT] = ", before its handlers",
                                                 [MOMENT_END] = " of the process"};
    g_autoptr(GString) words = g_string_new(heap_snapshot_name(context, snapshot));
    g_string_append(words, glosses[snapshot->moment]);
    if (context->processes->len > 1)
        g_string_append_printf(words, " (pid %" PRId64 ")",
                               context_process(context, snapshot->process)->pid);
    return context_text(context, words->str);
}

void moment_show(struct context *context, const struct heap_snapshot *snapshot, const char *key,
                 const char *label, struct viz_node *parent)
{
    if (!snapshot) {
        viz_field(parent, key, NULL, viz_null());
        return;
    }
    struct viz_node *section = viz_section(parent, key, NULL);
    g_autofree char *words = g_strdup_printf("%s, with %s in %s", moment_words(context, snapshot),
                                             VIZ_WORDS(viz_bytes(snapshot->bytes)),
                                             VIZ_COUNTED(snapshot->count, "blocks"));
    viz_field(section, NULL, label, viz_text(words));
    viz_field(section, "name", NULL, viz_text(heap_snapshot_name(context, snapshot)));
    viz_field(section, "moment", NULL, viz_text(heap_moment_words[snapshot->moment]));
    viz_field(section, "mark", NULL, viz_text(snapshot->mark));
    viz_field(section, "time_ns", NULL, viz_duration(snapshot->time_ns));
    viz_field(section, "process", NULL, viz_id(snapshot->process));
    viz_field(section, "pid", NULL, viz_id(context_process(context, snapshot->process)->pid));
    viz_field(section, "count", NULL, viz_count(snapshot->count));
    viz_field(section, "bytes", NULL, viz_bytes(snapshot->bytes));
    viz_field(section, "explained_bytes", NULL, viz_bytes(snapshot->explained_bytes));
}

const char *moment_debug_problem(const struct context *context,
                                 const struct heap_snapshot *snapshot)
{
    return context_debug_problem(context, context_process(context, snapshot->process)->executable);
}

void moment_show_lacks(const struct heap_tree *heap, struct viz_node *notes)
{
    const char *problem = moment_debug_problem(heap->context, &heap->snapshot);
    if (!heap->snapshot.has_types && problem)
        viz_paragraph(notes, VIZ_CAUTION, "The program's types and fields are missing: %s.",
                      problem);
    else if (!heap->snapshot.has_types)
        viz_paragraph(notes, VIZ_CAUTION,
                      "The program has no debug information; build it with -g, and do not strip "
                      "it, to see types and fields.");
    if (heap->is_damaged)
        viz_paragraph(notes, VIZ_CAUTION, "The snapshot is damaged, and a part of it is left out.");
}
