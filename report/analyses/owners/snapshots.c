/* Lists, chooses and names heap snapshots. */
#include "analyses/owners/snapshots.h"

#include "analyses/owners/snapshots.sql.h"
#include "core/arrays.h"

GArray *heap_snapshots(struct context *context, uint32_t process)
{
    GArray *snapshots = g_array_new(FALSE, FALSE, sizeof(struct heap_snapshot));
    EACH_ROW (row, sql_snapshots(context->record, process)) {
        struct heap_snapshot snapshot = {row->id,
                                         (uint32_t)row->process,
                                         row->moment,
                                         context_text(context, row->mark),
                                         row->number,
                                         MAX(row->epoch, 0),
                                         MAX(row->time_ns, 0),
                                         MAX(row->count, 0),
                                         MAX(row->bytes, 0),
                                         MAX(row->explained_bytes, 0),
                                         row->has_types};
        g_array_append_val(snapshots, snapshot);
    }
    return snapshots;
}

const struct heap_snapshot *heap_snapshot_at_end(const GArray *snapshots, uint32_t process)
{
    const struct heap_snapshot *last = NULL;
    EACH (const struct heap_snapshot, snapshot, snapshots)
        if (snapshot->process == process && !(last && last->moment == MOMENT_EXIT))
            last = snapshot;
    return last;
}

const struct heap_snapshot *heap_snapshot_at_mark(const GArray *snapshots, uint32_t process,
                                                  const char *mark)
{
    const struct heap_snapshot *last = NULL;
    EACH (const struct heap_snapshot, snapshot, snapshots)
        if (snapshot->process == process && snapshot->moment == MOMENT_MARK &&
            (!mark || g_strcmp0(mark, snapshot->mark) == 0))
            last = snapshot;
    return last;
}

const char *heap_snapshot_name(struct context *context, const struct heap_snapshot *snapshot)
{
    if (snapshot->moment == MOMENT_GROWTH)
        return context_text(context, VIZ_WORDS(viz_duration(snapshot->time_ns)));
    if (snapshot->moment != MOMENT_MARK)
        return heap_moment_words[snapshot->moment];
    if (!snapshot->number)
        return snapshot->mark ?: "";
    g_autofree char *name =
        g_strdup_printf("%s#%" G_GINT64_FORMAT, snapshot->mark ?: "", snapshot->number);
    return context_text(context, name);
}
