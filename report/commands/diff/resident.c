/* Processes share pages and need not run together, so their sizes are never added. */
#include "commands/diff/resident.h"

#include "analyses/resident.h"

static struct resident_size size_at_moment(const struct side *side, uint32_t process)
{
    if (side->moment.when == AT_START)
        return (struct resident_size){.is_known = true};
    int64_t snapshot = INT64_MAX;
    EACH (const struct mark, mark, side->moment.marks)
        snapshot = mark->process == process ? mark->snapshot : snapshot;
    return resident_at(side->context, process, snapshot);
}

/* Two marks of one run are compared in one process. */
static const struct process_info *process_of(struct side *const *sides, unsigned index)
{
    const struct side *side = sides[index], *other = sides[!index];
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    GHashTableIter own;
    g_hash_table_iter_init(&own, side->processes);
    for (void *id; g_hash_table_iter_next(&own, &id, NULL);)
        if (side->context != other->context || g_hash_table_contains(other->processes, id))
            g_hash_table_add(ids, id);
    return resident_largest(side->context, ids);
}

/* RESIDENT_PARTS stands for all. */
static struct viz_value bytes_of(struct resident_size size, enum resident_part part)
{
    return !size.is_known ? viz_null()
                          : viz_bytes(part == RESIDENT_PARTS ? size.bytes : size.parts[part]);
}

static struct viz_value change_of(const struct resident_size *sizes, enum resident_part part)
{
    struct viz_value change = bytes_of(sizes[AFTER], part);
    change.integer =
        (int64_t)((uint64_t)change.integer - (uint64_t)bytes_of(sizes[BEFORE], part).integer);
    change.is_change = true;
    return sizes[BEFORE].is_known ? change : viz_null();
}

void diff_resident(const struct comparison *comparison, struct viz_node *document)
{
    static const struct viz_column columns[] = {{"bytes_change", "resident"},
                                                {"bytes_before", "from"},
                                                {"bytes_after", "to"},
                                                {"highest_bytes_change", "highest"},
                                                {"highest_bytes_before", NULL},
                                                {"highest_bytes_after", NULL},
                                                {"part", NULL},
                                                {NULL, "part"},
                                                {0}};
    struct viz_node *table = viz_table(document, "resident", "Resident memory", columns);
    struct resident_size sizes[SIDES], highest[SIDES] = {0};
    for (unsigned i = 0; i < SIDES; i++) {
        const struct process_info *process = process_of(comparison->sides, i);
        if (!process || !(sizes[i] = size_at_moment(comparison->sides[i], process->id)).is_known)
            return;
        if (comparison->of_whole_runs)
            highest[i] = resident_highest(comparison->sides[i]->context, process->id);
    }
    for (enum resident_part part = 0; part <= RESIDENT_PARTS; part++) {
        bool is_all = part == RESIDENT_PARTS;
        VIZ_ROW(table, change_of(sizes, part), bytes_of(sizes[BEFORE], part),
                bytes_of(sizes[AFTER], part), change_of(highest, part),
                bytes_of(highest[BEFORE], part), bytes_of(highest[AFTER], part),
                viz_text(is_all ? "all" : resident_part_words[part]),
                viz_text(is_all ? "in all" : resident_labels[part]));
    }
}
