/* Merges old snapshots into later ones, so the record reads as if they had never been taken. */
#include "state/thinning.h"

#include "state/thinning.sql.h"
#include "store/store.h"

enum { DEFAULT_ROWS = 1000000, ROWS_PER_TICK = 32, RECENT = 8, OLD = 128, CHECKS = 4 };

/* A pass is spread over many snapshots, each of which does a few times its own writes. */
enum { LEAST_SLICE = 5000, SLICE_PER_WRITE = 3 };

struct entry {
    uint32_t id, process;
    bool is_tick, is_spare;
    int64_t epoch;
};

struct thinning {
    int64_t next_pass, last_slice; /* in writes to the record */
    bool has_thinned;
    GArray *entries; /* that the pass has yet to see, or NULL between passes */
    uint32_t next, next_mark;
    bool has_merged_marks;
};

static GArray *read_entries(struct record *record)
{
    g_autoptr(GHashTable) spare = g_hash_table_new(NULL, NULL);
    EACH_ROW (row, sql_spare(record, RECENT, OLD))
        g_hash_table_add(spare, GUINT_TO_POINTER(row->id));
    GArray *entries = g_array_new(false, false, sizeof(struct entry));
    EACH_ROW (row, sql_whole(record)) {
        struct entry entry = {(uint32_t)row->id, (uint32_t)row->process, row->is_tick, false,
                              row->epoch};
        entry.is_spare = g_hash_table_contains(spare, GUINT_TO_POINTER(entry.id));
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void merge_into(struct record *record, const struct entry *spare, uint32_t next,
                       uint32_t next_mark)
{
    sql_move_sites(record, spare->id, next);
    sql_move_object_sites(record, spare->id, next);
    sql_drop_sites(record, spare->id);
    sql_drop_object_sites(record, spare->id);
    if (spare->is_tick) {
        sql_drop_tick(record, spare->id);
        return;
    }
    sql_move_cohorts(record, spare->id, next_mark);
    sql_move_object_cohorts(record, spare->id, next_mark);
    sql_drop_cohorts(record, spare->id);
    sql_drop_object_cohorts(record, spare->id);
    sql_note_thinned(record, spare->id);
}

/* Cohorts that came and went between two marks that remain were never seen. */
static void drop_unseen(struct record *record, uint32_t mark, int64_t previous_epoch)
{
    sql_drop_unseen_cohorts(record, mark, previous_epoch);
    sql_drop_unseen_object_cohorts(record, mark, previous_epoch);
}

/* This waits for all writes so far. */
static int64_t count_changed_rows(struct record *record)
{
    int64_t rows = 0;
    EACH_ROW (row, sql_changed_rows(record))
        rows = row->total;
    return rows;
}

/*
 * Backwards, so that a later row wins. Each process's latest snapshots are never spare. The record
 * is whole after every entry.
 */
static void take_entry(struct run *run, struct thinning *thinning)
{
    struct entry entry = g_array_index(thinning->entries, struct entry, thinning->entries->len - 1);
    g_array_set_size(thinning->entries, thinning->entries->len - 1);
    if (entry.is_spare) {
        merge_into(run->record, &entry, thinning->next, thinning->next_mark);
        thinning->has_merged_marks |= !entry.is_tick;
        if (!thinning->has_thinned)
            run_note(
                run, 0,
                "the history of this long run was thinned: of each name, the last %d marks and "
                "up to %d evenly spaced ones keep their counts by stack; totals and peaks are "
                "exact",
                RECENT, OLD);
        thinning->has_thinned = true;
        return;
    }
    thinning->next = entry.id;
    if (entry.is_tick)
        return;
    if (thinning->has_merged_marks)
        drop_unseen(run->record, thinning->next_mark, entry.epoch);
    thinning->has_merged_marks = false;
    thinning->next_mark = entry.id;
}

static int64_t most_rows_of(const struct run *run)
{
    return (int64_t)run->options.history_rows ?: DEFAULT_ROWS;
}

static void consider_pass(struct run *run, struct thinning *thinning, int64_t writes)
{
    int64_t rows = 0;
    EACH_ROW (row, sql_count_rows(run->record, ROWS_PER_TICK))
        rows = row->total;
    thinning->next_pass = writes + MAX(most_rows_of(run), rows) / CHECKS;
    if (rows > most_rows_of(run) || thinning->has_thinned)
        thinning->entries = read_entries(run->record);
}

static void take_slice(struct run *run, struct thinning *thinning, int64_t rows)
{
    int64_t writes = store_count_writes(run->record),
            until = count_changed_rows(run->record) + rows;
    while (thinning->entries->len && count_changed_rows(run->record) < until)
        take_entry(run, thinning);
    thinning->next_pass += store_count_writes(run->record) - writes;
    if (!thinning->entries->len)
        g_clear_pointer(&thinning->entries, g_array_unref);
}

void thinning_check(struct run *run)
{
    if (!run->thinning) {
        run->thinning = g_new0(struct thinning, 1);
        run->thinning->next_pass = most_rows_of(run) / CHECKS;
    }
    struct thinning *thinning = run->thinning;
    int64_t writes = store_count_writes(run->record);
    if (!thinning->entries && writes >= thinning->next_pass)
        consider_pass(run, thinning, writes);
    if (thinning->entries)
        take_slice(run, thinning, LEAST_SLICE + SLICE_PER_WRITE * (writes - thinning->last_slice));
    thinning->last_slice = store_count_writes(run->record);
}

void thinning_free(struct thinning *thinning)
{
    if (thinning)
        g_clear_pointer(&thinning->entries, g_array_unref);
    g_free(thinning);
}
