/* A bounded queue of batches, and the thread that runs them. */
#include "store/backlog.h"

#include "store/batch.h"

enum { MOST_BATCHES = 48 };

struct backlog {
    struct record *record;
    GHashTable *statements;
    GThread *thread; /* from the first hand-over on, if one can be had */
    struct batch *filling;
    int64_t count;
    unsigned away;     /* batches in the two queues, or being run */
    GAsyncQueue *full; /* the backlog itself in this queue stops the thread */
    GAsyncQueue *emptied;
};

struct backlog *backlog_new(struct record *record)
{
    struct backlog *backlog = g_new(struct backlog, 1);
    *backlog = (struct backlog){.record = record,
                                .statements = batch_statements_new(),
                                .filling = batch_new(),
                                .full = g_async_queue_new(),
                                .emptied = g_async_queue_new()};
    return backlog;
}

static void await_batches(struct backlog *backlog)
{
    for (; backlog->away; backlog->away--)
        batch_free(g_async_queue_pop(backlog->emptied));
}

void backlog_free(struct backlog *backlog)
{
    await_batches(backlog);
    if (backlog->thread) {
        g_async_queue_push(backlog->full, backlog);
        g_thread_join(backlog->thread);
    }
    batch_free(backlog->filling);
    g_hash_table_unref(backlog->statements);
    g_async_queue_unref(backlog->full);
    g_async_queue_unref(backlog->emptied);
    g_free(backlog);
}

static void *work(void *argument)
{
    struct backlog *backlog = argument;
    for (void *batch; (batch = g_async_queue_pop(backlog->full)) != backlog;) {
        batch_run(batch, backlog->record, backlog->statements);
        g_async_queue_push(backlog->emptied, batch);
    }
    return NULL;
}

void backlog_hand_over(struct backlog *backlog)
{
    if (!backlog->thread && backlog->record->start_thread)
        backlog->thread = backlog->record->start_thread("writer", work, backlog);
    if (!backlog->thread) {
        backlog_catch_up(backlog);
        return;
    }
    struct batch *reused = backlog->away == MOST_BATCHES ? g_async_queue_pop(backlog->emptied)
                                                         : g_async_queue_try_pop(backlog->emptied);
    g_async_queue_push(backlog->full, backlog->filling);
    backlog->away += !reused;
    backlog->filling = reused ?: batch_new();
}

void backlog_add(struct backlog *backlog, const struct statement *statement,
                 const union statement_value *arguments)
{
    backlog->count++;
    batch_add(backlog->filling, statement, arguments);
    if (batch_is_full(backlog->filling))
        backlog_hand_over(backlog);
}

int64_t backlog_count(const struct backlog *backlog)
{
    return backlog->count;
}

void backlog_catch_up(struct backlog *backlog)
{
    await_batches(backlog);
    batch_run(backlog->filling, backlog->record, backlog->statements);
}
