/*
 * Writes the rows of objects. SQLite takes far fewer rows a second than a program takes references,
 * so an object's row holds them all.
 */
#include "objects/rows.h"

#include "objects/assets.h"
#include "objects/calls.h"
#include "objects/forced_ends.h"
#include "objects/packed.h"
#include "objects/places.h"
#include "objects/rows.sql.h"
#include "objects/sites.h"
#include "objects/tally.h"

#include <stdlib.h>

/* Buffers that every row reuses. */
struct object_rows {
    GArray *entries;
    GString *held, *tally, *history;
};

struct object_rows *object_rows_new(void)
{
    struct object_rows *rows = g_new(struct object_rows, 1);
    *rows = (struct object_rows){g_array_new(false, false, sizeof(struct held)), g_string_new(NULL),
                                 g_string_new(NULL), g_string_new(NULL)};
    return rows;
}

void object_rows_free(struct object_rows *rows)
{
    g_array_unref(rows->entries);
    g_string_free(rows->held, true);
    g_string_free(rows->tally, true);
    g_string_free(rows->history, true);
    g_free(rows);
}

struct held held_of(const struct objects *objects, const struct reference *reference)
{
    struct held held = {
        {[HELD_SITE] = reference->site->id,
         [HELD_COUNT] = reference->count,
         [HELD_BORN_EPOCH] = reference->held_epoch,
         [HELD_PAIRING] = reference->pairing,
         [HELD_PARENT] = reference->extra->parent ? reference->extra->parent->id : 0,
         [HELD_COPIED_FROM] = kept_stack(objects, reference->extra->copied_from)}};
    const struct holder *holder = reference->holder;
    if (holder) {
        held.field[HELD_HOLDER] = holder->object ? holder->object->id : 0;
        held.field[HELD_PLACE] = place_keep(objects, holder->place);
        held.field[HELD_DIED] = holder->died;
    }
    return held;
}

static int compare_held(const void *left, const void *right)
{
    const struct held *a = left, *b = right;
    for (int i = 0; i < HELD_FIELDS; i++)
        if (i != HELD_COUNT && i != HELD_MORE_HOLDERS && a->field[i] != b->field[i])
            return a->field[i] < b->field[i] ? -1 : 1;
    return 0;
}

/* Folds neighbours, and gives the number of entries left. */
static size_t fold_runs(struct held *entries, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct held *last = kept ? &entries[kept - 1] : NULL;
        if (!last || compare_held(last, &entries[i]) != 0) {
            entries[kept++] = entries[i];
            continue;
        }
        last->field[HELD_COUNT] += entries[i].field[HELD_COUNT];
        bool is_by_one_object = last->field[HELD_HOLDER] && !last->field[HELD_PLACE];
        if (last->field[HELD_PAIRING] != PAIRED_BY_NOTHING && !is_by_one_object)
            last->field[HELD_MORE_HOLDERS] += entries[i].field[HELD_MORE_HOLDERS] + 1;
    }
    return kept;
}

const char *held_pack(struct held *entries, size_t count, GString *list)
{
    count = fold_runs(entries, count);
    if (count > 2) {
        qsort(entries, count, sizeof *entries, compare_held);
        count = fold_runs(entries, count);
    }
    for (size_t i = 0; i < count; i++) {
        size_t fields = HELD_FIELDS;
        while (entries[i].field[fields - 1] == 0)
            fields--;
        packed_add(list, entries[i].field, fields);
    }
    return packed_finish(list);
}

static const char *pack_references(const struct objects *objects, const struct object *object)
{
    GArray *entries = g_array_set_size(objects->rows->entries, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(object->held); i++) {
        for (const struct reference *held = object->held[i]; held;
             held = reference_after(objects, held->of_object)) {
            struct held entry = held_of(objects, held);
            g_array_append_val(entries, entry);
        }
    }
    return held_pack((struct held *)(void *)entries->data, entries->len,
                     g_string_truncate(objects->rows->held, 0));
}

static const struct reference *newest_of(const struct objects *objects,
                                         const struct reference *first)
{
    const struct reference *newest = first;
    for (const struct reference *other = first; other;
         other = reference_after(objects, other->of_object))
        newest = other->serial > newest->serial ? other : newest;
    return newest;
}

void object_row_write(struct objects *objects, struct object *object)
{
    struct object_rows *rows = objects->rows;
    const struct reference *newest = newest_of(objects, object->held[1]);
    const char *held = pack_references(objects, object);
    const char *tally = tally_pack(objects, object, g_string_truncate(rows->tally, 0));
    const char *history = calls_pack(objects, object, g_string_truncate(rows->history, 0));
    sql_put_object(objects->run->record, object->id, object->site->id, object->name, object->origin,
                   asset_key(object->extra->asset), object->bytes, object->extra->gpu_bytes,
                   object->state, object->kept, object->extra->parent_id, object->born_epoch,
                   object->born_frame, object->ended ? (int64_t)object->extra->ended_epoch : ABSENT,
                   object->ended ? (int64_t)object->extra->ended_frame : ABSENT,
                   kept_stack(objects, object->ended ? object->extra->ended_stack : 0),
                   object->references, object->most_references, object->rises,
                   object->last_rise_frame, object->guessed, held, tally, history,
                   newest ? newest->site->id : 0, newest ? newest->serial : 0);
    forced_end_store(objects, object);
    object->stored = true;
}

void object_row_delete(struct objects *objects, struct object *object)
{
    sql_delete_object(objects->run->record, object->id);
    object->stored = false;
}

/* Holders lie anywhere in memory. Each is loaded two rows ahead, and its object one row ahead. */
static void prefetch_holders(const struct objects *objects, const struct object *object,
                             bool their_objects)
{
    for (const struct reference *held = object->held[1]; held;
         held = reference_after(objects, held->of_object))
        if (held->holder)
            __builtin_prefetch(their_objects ? (void *)held->holder->object : held->holder);
    __asm__ volatile(""); /* GCC drops the call of a function that only prefetches */
}

void object_rows_store(struct objects *objects, size_t most)
{
    GPtrArray *dirty = objects->dirty;
    guint count = MIN(most, dirty->len);
    for (guint i = 0; i < count; i++) {
        struct object *object = dirty->pdata[i];
        object->dirty_index = 0;
        if (i + 2 < count) {
            prefetch_holders(objects, dirty->pdata[i + 2], false);
            prefetch_holders(objects, dirty->pdata[i + 1], true);
        }
        object_row_write(objects, object);
    }
    g_ptr_array_remove_range(dirty, 0, count);
    for (guint i = 0; i < dirty->len; i++)
        ((struct object *)dirty->pdata[i])->dirty_index = i + 1;
}
