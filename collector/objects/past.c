/*
 * Writes what has ended since a mark, up to a limit. Marks before that is reached stay whole, and
 * so does the last one: what ends after a later mark waits in memory, and is dropped if another
 * mark comes.
 */
#include "objects/past.h"

#include "objects/lifetimes.h"
#include "objects/past.sql.h"
#include "objects/rows.h"

enum { MOST_HISTORY = 250000, LARGEST_BATCH = 65536 };

/* An object, or one reference on it. It uses the objects that it mentions. */
struct ending_note {
    struct object *object, *holder;
    struct held held; /* its count is 0 for an object */
};

struct object_past {
    GArray *lasting, *waiting;
    uint64_t written;
    uint32_t limit_epoch;
};

struct object_past *object_past_new(void)
{
    struct object_past *past = g_new(struct object_past, 1);
    *past =
        (struct object_past){g_array_new(false, false, sizeof(struct ending_note)),
                             g_array_new(false, false, sizeof(struct ending_note)), 0, UINT32_MAX};
    return past;
}

void object_past_free(struct object_past *past)
{
    g_array_unref(past->lasting);
    g_array_unref(past->waiting);
    g_free(past);
}

static void drop(struct objects *objects, GArray *notes)
{
    for (guint i = 0; i < notes->len; i++) {
        struct ending_note *note = &g_array_index(notes, struct ending_note, i);
        object_unuse(objects, note->object);
        object_unuse(objects, note->holder);
    }
    g_array_set_size(notes, 0);
}

static void make_history(struct objects *objects, struct object *object)
{
    if (!object || object->is_history)
        return;
    object->is_history = true;
    objects->past->written++;
    object_changed(objects, object);
}

static int by_object(const void *left, const void *right)
{
    const struct ending_note *a = left, *b = right;
    return (a->object->id > b->object->id) - (a->object->id < b->object->id);
}

static void write_notes(struct objects *objects, GArray *notes)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct held));
    g_autoptr(GString) list = g_string_new(NULL);
    g_array_sort(notes, by_object);
    for (guint i = 0; i < notes->len; i++) {
        const struct ending_note *note = &g_array_index(notes, struct ending_note, i);
        make_history(objects, note->object);
        make_history(objects, note->holder);
        if (note->held.field[HELD_COUNT])
            g_array_append_val(entries, note->held);
        if (entries->len == 0 || (i + 1 < notes->len && note[1].object == note->object))
            continue;
        sql_add_past_reference(objects->run->record, note->object->id,
                               held_pack((struct held *)(void *)entries->data, entries->len,
                                         g_string_truncate(list, 0)));
        objects->past->written += entries->len;
        g_array_set_size(entries, 0);
    }
    drop(objects, notes);
}

static void add_note(struct objects *objects, uint32_t born_epoch, struct ending_note note)
{
    struct object_past *past = objects->past;
    object_use(note.object);
    object_use(note.holder);
    g_array_append_val(born_epoch < past->limit_epoch ? past->lasting : past->waiting, note);
}

void object_past_add_object(struct objects *objects, struct object *object)
{
    if (object->born_epoch != object->extra->ended_epoch)
        add_note(objects, object->born_epoch, (struct ending_note){.object = object});
}

void object_past_add_reference(struct objects *objects, const struct reference *reference)
{
    if (objects->past->lasting->len >= LARGEST_BATCH)
        write_notes(objects, objects->past->lasting);
    struct ending_note note = {reference->object,
                               reference->holder ? reference->holder->object : NULL,
                               held_of(objects, reference)};
    note.held.field[HELD_COUNT] = 1;
    note.held.field[HELD_ENDED_EPOCH] = objects->process->epoch;
    add_note(objects, reference->held_epoch, note);
}

void object_past_store(struct objects *objects, const struct snapshot *snapshot)
{
    struct object_past *past = objects->past;
    write_notes(objects, past->lasting);
    if (snapshot->kind == SNAPSHOT_TICK)
        return;
    if (snapshot->kind == SNAPSHOT_END) {
        write_notes(objects, past->waiting);
        return;
    }
    drop(objects, past->waiting);
    if (past->written >= MOST_HISTORY && past->limit_epoch == UINT32_MAX) {
        past->limit_epoch = objects->process->epoch;
        sql_add_object_history_limit(objects->run->record, objects->process->id, past->limit_epoch);
    }
}
