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

/* This waits for all writes so far. */
static int64_t count_changed_rows(struct record *record)
{
    return read_number(record_query(record, SQL_changed_rows, ""));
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
    int64_t rows = read_number(record_query(run->record, SQL_count_rows, "u", ROWS_PER_TICK));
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
