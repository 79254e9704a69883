/* Turns --at and --pid into snapshots to try, and says which was taken. */
#include "analyses/owners/inquiry.h"

#include "core/arrays.h"
#include "input/error.h"

#include <inttypes.h>

enum { FAR_BELOW_PEAK = 10 }; /* one part in so many */

static bool keep_pid(struct inquiry *inquiry, int64_t pid, GError **error)
{
    GArray *snapshots = inquiry->snapshots;
    unsigned kept = 0;
    EACH (const struct heap_snapshot, snapshot, snapshots)
        if (context_process(inquiry->context, snapshot->process)->pid == pid)
            g_array_index(snapshots, struct heap_snapshot, kept++) = *snapshot;
    g_array_set_size(snapshots, kept);
    return kept || fail(error, "%s has no heap snapshot of a process with the pid %" PRId64,
                        inquiry->context->path, pid);
}

static int largest_first(const void *left, const void *right)
{
    return ORDER((*(struct heap_snapshot *const *)right)->bytes,
                 (*(struct heap_snapshot *const *)left)->bytes);
}

static bool is_bare_name(const struct inquiry *inquiry)
{
    return g_strcmp0(inquiry->at, inquiry->named.name) == 0;
}

static void add_marks(struct inquiry *inquiry)
{
    const char *name = inquiry->named.name;
    EACH (const struct mark, mark, inquiry->named.marks) {
        const struct heap_snapshot *last =
            heap_snapshot_at_mark(inquiry->snapshots, mark->process, name);
        if (last)
            g_ptr_array_add(inquiry->candidates,
                            (void *)(is_bare_name(inquiry)
                                         ? last
                                         : moment_near(inquiry->snapshots, name, mark)));
    }
}

static bool choose_candidates(struct inquiry *inquiry, GError **error)
{
    struct context *context = inquiry->context;
    g_autoptr(GError) unknown = NULL;
    if (!marks_find(context, inquiry->at, LAST_OCCURRENCE, &inquiry->named, &unknown)) {
        /* Snapshots that are at no mark have names too. */
        inquiry->named = (struct named_moment){
            AT_END, .words = inquiry->at, .marks = g_array_new(FALSE, FALSE, sizeof(struct mark))};
        EACH (struct heap_snapshot, snapshot, inquiry->snapshots)
            if (g_str_equal(inquiry->at, heap_snapshot_name(context, snapshot)))
                g_ptr_array_add(inquiry->candidates, snapshot);
        if (!inquiry->candidates->len)
            return fail(error, "%s", unknown->message);
    } else if (inquiry->named.when == AT_START) {
        return fail(error, "nothing is alive at the start; name a mark or the end");
    } else if (inquiry->named.when == AT_END) {
        g_ptr_array_extend_and_steal(
            inquiry->candidates,
            (inquiry->at ? moments_at_ends : moments_to_search)(inquiry->snapshots));
        return true;
    }
    add_marks(inquiry);
    g_ptr_array_sort(inquiry->candidates, largest_first);
    return true;
}

bool inquiry_open(struct inquiry *inquiry, struct context *context, const char *at, int64_t pid,
                  GError **error)
{
    *inquiry = (struct inquiry){context, at, .snapshots = heap_snapshots(context, 0),
                                .candidates = g_ptr_array_new()};
    return (!pid || keep_pid(inquiry, pid, error)) && choose_candidates(inquiry, error);
}

static void unload(struct inquiry *inquiry)
{
    g_clear_pointer(&inquiry->heap, heap_tree_free);
    g_clear_pointer(&inquiry->groups, g_ptr_array_unref);
}

void inquiry_close(struct inquiry *inquiry)
{
    unload(inquiry);
    g_clear_pointer(&inquiry->named.marks, g_array_unref);
    g_clear_pointer(&inquiry->snapshots, g_array_unref);
    g_clear_pointer(&inquiry->candidates, g_ptr_array_unref);
}

bool inquiry_find(struct inquiry *inquiry, const struct subject *subject)
{
    unload(inquiry);
    EACH_POINTER (const struct heap_snapshot, snapshot, inquiry->candidates) {
        struct heap_tree *heap = heap_tree_load(inquiry->context, snapshot);
        g_autoptr(GPtrArray) groups = subject_groups(subject, heap);
        bool is_alive = subject_is_alive(groups);
        if (is_alive || (groups->len && !inquiry->heap)) {
            unload(inquiry);
            inquiry->heap = g_steal_pointer(&heap);
            inquiry->groups = g_steal_pointer(&groups);
        }
        heap_tree_free(heap);
        if (is_alive)
            break;
    }
    return inquiry->heap;
}

void inquiry_take_main(struct inquiry *inquiry)
{
    const struct heap_snapshot *snapshot = inquiry->candidates->pdata[0];
    if (!inquiry->at)
        snapshot = moment_of_note(inquiry->context, inquiry->snapshots, snapshot->process);
    unload(inquiry);
    inquiry->heap = heap_tree_load(inquiry->context, snapshot);
}

static void explain_choice(const struct inquiry *inquiry, struct viz_node *notes)
{
    const struct heap_snapshot *shown = &inquiry->heap->snapshot;
    const struct heap_snapshot *end = heap_snapshot_at_end(inquiry->snapshots, shown->process);
    int64_t peak = context_process(inquiry->context, shown->process)->peak_heap_bytes;
    if (!inquiry->at && shown->id != end->id)
        viz_paragraph(notes, VIZ_PLAIN, "%s",
                      inquiry->groups
                          ? "It was not alive at the end, so this is the last snapshot that has it."
                          : "Teardown left little at the end, so this is the last snapshot before "
                            "it; --at end shows what was left.");
    else if (inquiry->named.when == AT_END && shown->id == end->id &&
             (end->moment == MOMENT_MARK || end->moment == MOMENT_GROWTH))
        viz_paragraph(notes, VIZ_PLAIN, "The end has no snapshot, so this is the last one.");
    else if (!inquiry->at && !inquiry->groups && shown->bytes < peak / FAR_BELOW_PEAK)
        viz_paragraph(notes, VIZ_PLAIN,
                      "The heap's peak was %s. To see who held it, set a mark there, or record "
                      "with --cycle-on.",
                      VIZ_WORDS(viz_bytes(peak)));
    EACH (const struct mark, mark, inquiry->named.marks)
        if (mark->process == shown->process && !is_bare_name(inquiry) && !moment_is_at(shown, mark))
            viz_paragraph(notes, VIZ_PLAIN, "%s has no snapshot, so this is the nearest one.",
                          inquiry->named.words);
    g_autoptr(GPtrArray) ends = moments_at_ends(inquiry->snapshots);
    if (ends->len > 1)
        viz_paragraph(
            notes, VIZ_PLAIN,
            "%s have snapshots. This is the largest%s, %s; track why --pid chooses another.",
            VIZ_COUNTED(ends->len, "processes"), inquiry->groups ? " that has it" : "",
            context_process(inquiry->context, shown->process)->executable);
}

void inquiry_show(const struct inquiry *inquiry, struct viz_node *parent, struct viz_node *notes)
{
    moment_show(inquiry->context, inquiry->heap ? &inquiry->heap->snapshot : NULL, "at", "at",
                parent);
    if (!inquiry->heap)
        return;
    explain_choice(inquiry, notes);
    moment_show_lacks(inquiry->heap, notes);
}

char *inquiry_snapshot_names(const struct inquiry *inquiry)
{
    g_autoptr(GPtrArray) ends = moments_at_ends(inquiry->snapshots);
    const struct heap_snapshot *main = inquiry->heap ? &inquiry->heap->snapshot
                                       : ends->len   ? ends->pdata[0]
                                                     : NULL;
    GString *names = g_string_new(NULL);
    EACH (const struct heap_snapshot, snapshot, inquiry->snapshots)
        if (main && snapshot->process == main->process)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   heap_snapshot_name(inquiry->context, snapshot));
    return g_string_free(names, FALSE);
}
