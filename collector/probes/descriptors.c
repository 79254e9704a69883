/*
 * Applies the kernel's lists of descriptors. An inherited one has an entry that is not live, until
 * it is closed.
 */
#include "probes/descriptors.h"

#include "objects/inheritance.h"
#include "probes/lives.h"

#include <unistd.h>

enum { MOST_DESCRIPTORS = 1 << 16 };

void descriptors_note_open(struct probes *probes, uint64_t descriptor)
{
    if (descriptor < MOST_DESCRIPTORS)
        probes->descriptor_end = MAX(probes->descriptor_end, descriptor + 1);
}

static const struct probe_type *descriptor_type(const struct probe_set *set)
{
    for (unsigned i = 0; i < set->types->len; i++) {
        const struct probe_type *type = set->types->pdata[i];
        if (type->model == MODEL_DESCRIPTOR)
            return type;
    }
    return NULL;
}

/* As by a raw system call. The kernel's word settles it, so nothing stays unknown. */
static void end_closed_unseen(struct probed *probed, const struct probe_type *type,
                              const struct event *event)
{
    g_autoptr(GArray) closed = g_array_new(false, false, sizeof(uint64_t));
    MAP_EACH (struct probed_object, object, &probed->objects)
        if (object->type == type->number && object->is_live && !object->is_listed)
            g_array_append_val(closed, object->name);
    for (unsigned i = 0; i < closed->len; i++)
        lives_end(probed, map_find(&probed->objects, g_array_index(closed, uint64_t, i)), event, 0);
}

/* A daemon often closes all that it inherited in one call. The kernel lists in rising order. */
static void log_unlisted(struct probed *probed, const struct probe_type *type, uint64_t end)
{
    uint64_t first = MAX(probed->last_listed, STDERR_FILENO) + 1;
    for (uint64_t closed = first; closed < MIN(end, probed->probes->descriptor_end); closed++)
        inheritance_log_end(probed->process->objects, lives_name(probed, type, 0, closed), 0);
    probed->last_listed = end;
}

void descriptors_apply(struct probed *probed, const struct event *event)
{
    const struct probe_type *type = descriptor_type(probed->probes->set);
    uint64_t descriptor = event->argument[0], listing = event->argument[1];
    if (type && probed->process->forked && listing != WIRE_LISTING_AT_START)
        log_unlisted(probed, type, listing == WIRE_LISTING_DONE ? UINT32_MAX : descriptor);
    if (type && listing == WIRE_LISTING_DONE)
        end_closed_unseen(probed, type, event);
    if (!type || descriptor <= STDERR_FILENO)
        return;
    uint64_t name = lives_name(probed, type, 0, descriptor);
    struct probed_object *object = listing == WIRE_LISTING_AT_START
                                       ? map_insert(&probed->objects, name)
                                       : map_find(&probed->objects, name);
    struct run *run = probed->probes->run;
    if (listing == WIRE_LISTING_AT_START) {
        object->type = (uint8_t)type->number;
        descriptors_note_open(probed->probes, descriptor);
    } else if (object && object->is_live) {
        object->is_listed = true;
        g_autofree char *key =
            g_strdup_printf("%u: %s", (unsigned)descriptor, event->text[0] ?: "");
        LIVES_SEND(probed, event, WIRE_UPDATE, 0, key, name, 0);
    } else if (!object && !probed->process->forked && run->options.object_sample >= 1) {
        run_gap(
            run, probed->process->id,
            "%s: a descriptor for %s was still open at exit, and no hooked function had made it",
            type->probe->name, event->text[0] ?: "something");
    }
}
