/* Merges old snapshots into later ones, so the record reads as if they had never been taken. */
#include "state/thinning.h"

#include "state/thinning.sql.h"
#include "store/store.h"

enum { DEFAULT_ROWS = 1000000, ROWS_PER_TICK = 32, RECENT = 8, OLD = 128, CHECKS = 4 };

struct entry {
    uint32_t id, process;
    bool is_tick, is_spare;
    int64_t epoch;
};

static int64_t read_number(struct query *row)
{
    int64_t number = 0;
    while (query_next(row))
        number = query_int(row, 0);
    return number;
}

static GArray *read_entries(struct record *record)
{
    g_autoptr(GHashTable) spare = g_hash_table_new(NULL, NULL);
    for (struct query *row = record_query(record, SQL_spare, "uu", RECENT, OLD); query_next(row);)
        g_hash_table_add(spare, GUINT_TO_POINTER(query_int(row, 0)));
    GArray *entries = g_array_new(false, false, sizeof(struct entry));
    for (struct query *row = record_query(record, SQL_whole, ""); query_next(row);) {
        struct entry entry = {(uint32_t)query_int(row, 0), (uint32_t)query_int(row, 1),
                              query_int(row, 2), false, query_int(row, 3)};
        entry.is_spare = g_hash_table_contains(spare, GUINT_TO_POINTER(entry.id));
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void merge_into(struct record *record, const struct entry *spare, uint32_t next,
                       uint32_t next_mark)
{
    store_write(record, SQL_move_sites, "uu", spare->id, next);
    store_write(record, SQL_move_object_sites, "uu", spare->id, next);
    store_write(record, SQL_drop_sites, "u", spare->id);
    store_write(record, SQL_drop_object_sites, "u", spare->id);
    if (spare->is_tick) {
        store_write(record, SQL_drop_tick, "u", spare->id);
        return;
    }
    store_write(record, SQL_move_cohorts, "uu", spare->id, next_mark);
    store_write(record, SQL_move_object_cohorts, "uu", spare->id, next_mark);
    store_write(record, SQL_drop_cohorts, "u", spare->id);
    store_write(record, SQL_drop_object_cohorts, "u", spare->id);
    store_write(record, SQL_note_thinned, "u", spare->id);
}

/* Cohorts that came and went between two marks that remain were never seen. */
static void drop_unseen(struct record *record, uint32_t mark, int64_t previous_epoch)
{
    store_write(record, SQL_drop_unseen_cohorts, "ui", mark, previous_epoch);
    store_write(record, SQL_drop_unseen_object_cohorts, "ui", mark, previous_epoch);
}

/* Backwards, so that a later row wins. Each process's latest snapshots are never spare. */
static bool thin(struct record *record)
{
    g_autoptr(GArray) entries = read_entries(record);
    uint32_t next = 0, next_mark = 0;
    bool has_merged_marks = false, has_merged = false;
    for (guint i = entries->len; i-- > 0;) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        if (entry->is_spare) {
            merge_into(record, entry, next, next_mark);
            has_merged_marks |= !entry->is_tick;
            has_merged = true;
            continue;
        }
        next = entry->id;
        if (entry->is_tick)
            continue;
        if (has_merged_marks)
            drop_unseen(record, next_mark, entry->epoch);
        has_merged_marks = false;
        next_mark = entry->id;
    }
    return has_merged;
}

void thinning_check(struct run *run)
{
    int64_t most_rows = (int64_t)run->options.history_rows ?: DEFAULT_ROWS;
    int64_t writes = read_number(record_query(run->record, SQL_writes, ""));
    if (writes < run->next_thinning)
        return;
    int64_t rows = read_number(record_query(run->record, SQL_count_rows, "u", ROWS_PER_TICK));
    if ((rows > most_rows || run->is_thinned) && thin(run->record)) {
        run->is_thinned = true;
        run_note(run, 0,
                 "the history of this long run was thinned: of each name, the last %d marks and up "
                 "to %d evenly spaced ones keep their counts by stack; totals and peaks are exact",
                 RECENT, OLD);
    }
    writes = read_number(record_query(run->record, SQL_writes, ""));
    run->next_thinning = writes + MAX(most_rows, rows) / CHECKS;
}
