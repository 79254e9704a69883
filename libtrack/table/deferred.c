/* Owners that are marked now and destroyed at the frame's end. */
#include "table/model.h"

#include <stdlib.h>

struct mark {
    struct link link;
    struct entry entry;
    void *owner;
    track_destroy_fn *destroy;
    void *user;
    pthread_t destroyer;
};

static struct link queue = LIST_EMPTY_AT(queue);
static struct link running = LIST_EMPTY_AT(running);
static struct index queued;

/*
 * A mark whose callback is running counts only for that thread. Once the callback frees the owner,
 * another thread may get the same address for something new.
 */
static bool is_marked(const void *owner)
{
    LIST_EACH (at, &running) {
        struct mark *mark = ITEM_OF(at, struct mark, link);
        if (mark->owner == owner && pthread_equal(mark->destroyer, pthread_self()))
            return true;
    }
    return trk_index_find(&queued, hash_number(NAME(owner)), NULL) != NULL;
}

bool track_is_deferred(const void *owner)
{
    LOCK_TABLES(CALLER);
    return is_marked(owner);
}

track_status track_defer_destroy(void *owner, track_destroy_fn *destroy, void *user)
{
    if (!owner)
        return TRACK_INVALID_ARGUMENT;
    LOCK_TABLES(CALLER);
    if (is_marked(owner))
        return TRACK_OK;
    struct mark *mark = malloc(sizeof *mark);
    if (!mark)
        return TRACK_NO_MEMORY;
    *mark = (struct mark){
        .entry.hash = hash_number(NAME(owner)), .owner = owner, .destroy = destroy, .user = user};
    trk_index_add(&queued, &mark->entry);
    list_append(&queue, &mark->link);
    return TRACK_OK;
}

static void destroy(struct mark *mark)
{
    trk_index_remove(&queued, &mark->entry);
    mark->destroyer = pthread_self();
    list_append(&running, &mark->link);
    trk_owner_release(mark->owner);
    if (mark->destroy)
        UNLOCKED(mark->destroy(mark->owner, mark->user));
    link_remove(&mark->link);
    free(mark);
}

size_t(track_run_deferred)(void)
{
    LOCK_TABLES(CALLER);
    size_t count = 0;
    for (struct link *next; (next = list_take(&queue)); count++)
        destroy(ITEM_OF(next, struct mark, link));
    return count;
}
