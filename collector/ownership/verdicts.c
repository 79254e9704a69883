/* Passes on what was found out about the survivors: as events, and as rows for the report. */
#include "ownership/model.h"
#include "ownership/verdicts.sql.h"
#include "probes/lives.h"

struct announcement {
    struct probed *probed;
    const struct graph *graph; /* or NULL */
    GHashTable *stored;        /* a hash of each row */
};

static const char *type_name(const struct probed *probed, const struct survivor *survivor)
{
    const char *type = "", *key;
    objects_describe(probed->process->objects, survivor->object->name, &type, &key);
    return type;
}

static bool is_new_row(struct announcement *announcement, const char *type, uint64_t detail)
{
    return g_hash_table_add(announcement->stored, (void *)key_of_two((uintptr_t)type, detail));
}

static void store_stack(struct announcement *announcement, const struct survivor *leak,
                        stack_id stack)
{
    const struct process *process = announcement->probed->process;
    const char *type = type_name(announcement->probed, leak);
    if (is_new_row(announcement, type, stack))
        sql_insert_survivor(process->run->record, process->id, type,
                            stacks_keep(process->run->stacks, stack));
}

static void store_pin(struct announcement *announcement, const struct survivor *leak,
                      const struct survivor *pinned)
{
    const struct process *process = announcement->probed->process;
    const char *type = type_name(announcement->probed, leak),
               *other = type_name(announcement->probed, pinned);
    if (is_new_row(announcement, type, (uintptr_t)other))
        sql_insert_pin(process->run->record, process->id, type, other);
}

/* A leaked object is as large as the heap that it keeps, unless the probe gives its size. */
static void account_for_heap(struct announcement *announcement, const struct survivor *survivor)
{
    uint64_t bytes = 0;
    for (unsigned i = 0; survivor->blocks && i < survivor->blocks->len; i++) {
        const struct node *block = survivor->blocks->pdata[i];
        bytes += block->bytes;
        store_stack(announcement, survivor->leak,
                    graph_site(announcement->graph, block->site)->stack);
    }
    if (bytes && !survivor->object->has_size)
        LIVES_SEND(announcement->probed, NULL, WIRE_UPDATE, 0, NULL, survivor->object->name, bytes);
}

static void hand_over(struct announcement *announcement, struct survivor *survivor,
                      const struct survivor *holder)
{
    const struct probed_object *object = survivor->object;
    survivor->handed_over++;
    if (!object->has_holders)
        LIVES_SEND(announcement->probed, NULL, WIRE_MOVE, object->born, NULL, object->name, 0,
                   holder->object->name);
    if (!holder->leak->is_kept)
        store_pin(announcement, holder->leak, survivor);
}

/* How many of a leak's references are not its cause. At least one is. */
static uint32_t count_innocent(const struct probed *probed, const struct survivor *survivor)
{
    const struct probed_object *object = survivor->object;
    if (survivor->leak != survivor || survivor->is_kept || survivor->has_pile ||
        object->has_holders || !object->references)
        return 0;
    uint32_t innocent = survivor->held_by_leaks;
    /* A static object's first references are not meant to come back. */
    if (!object->is_dynamic && !probed->probes->types[object->type].is_pooled)
        innocent += object->first_references;
    /* All may be held by what the leak itself pins, as by a pipeline's unread messages. */
    if (object->references <= survivor->pointers)
        innocent =
            object->references - MIN((uint32_t)MAX(object->user_surplus, 1), object->references);
    return MIN(innocent, object->references - 1);
}

/* Where releases go unseen, it is mostly the first owner's, made in line by its destructor. */
static bool has_lost_first_owner(const struct probed *probed, const struct survivor *survivor)
{
    const struct probed_object *object = survivor->object;
    return probed->probes->types[object->type].is_disputed && object->is_dynamic &&
           survivor->leak == survivor && !survivor->is_kept && !survivor->pointers &&
           !object->has_holders;
}

/* Leaves without a holder only the references that nothing accounts for. */
static void name_holders(struct announcement *announcement, struct survivor *survivor)
{
    const struct probed_object *object = survivor->object;
    if (object->references > 1 && ((survivor->has_pile && !survivor->holder) ||
                                   has_lost_first_owner(announcement->probed, survivor)))
        LIVES_SEND(announcement->probed, NULL, WIRE_UNREF, object->born, NULL, object->name);
    for (uint32_t i = count_innocent(announcement->probed, survivor); i > 0; i--)
        LIVES_SEND(announcement->probed, NULL, WIRE_UNREF, 0, NULL, object->name);
    while (survivor->holder && survivor->handed_over < object->references)
        hand_over(announcement, survivor, survivor->holder);
    for (unsigned i = 0; survivor->targets && i < survivor->targets->len; i++) {
        struct survivor *target = survivor->targets->pdata[i];
        if (target->is_kept && !survivor->leak->is_kept &&
            target->handed_over + 1 < target->object->references)
            hand_over(announcement, target, survivor);
    }
}

void verdicts_announce(struct ownership *ownership)
{
    struct probed *probed = ownership->probed;
    g_autoptr(GHashTable) stored = g_hash_table_new(NULL, NULL);
    struct announcement announcement = {probed, ownership->graph, stored};
    unsigned kept = 0, in_use = 0;
    EACH_SURVIVOR (survivor, ownership) {
        kept += survivor->is_kept && !survivor->is_in_use;
        in_use += survivor->is_in_use;
        if (survivor->is_kept)
            LIVES_SEND(probed, NULL, WIRE_KEEP, 0, NULL, survivor->object->name);
        if (survivor->block || !survivor_is_counted(ownership, survivor))
            store_stack(&announcement, survivor, 0);
        if (!survivor->leak->is_kept)
            account_for_heap(&announcement, survivor);
        name_holders(&announcement, survivor);
    }
    if (in_use)
        run_note(probed->probes->run, probed->process->id,
                 "%u probed %s taken to be in use by a thread that was still running", in_use,
                 in_use == 1 ? "object is" : "objects are");
    if (kept)
        run_note(probed->probes->run, probed->process->id,
                 "%u probed %s taken to be kept by a library for itself", kept,
                 kept == 1 ? "object is" : "objects are");
}
