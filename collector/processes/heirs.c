/*
 * What an heir gives back counts for its parent. A child is no heir if the parent waited for it, if
 * it ran another program, or if it ended while the parent went on taking references. In a double
 * fork the middle process is judged first, and passes its own heir's log and ending upwards.
 */
#include "processes/heirs.h"

#include "objects/inheritance.h"
#include "processes/heirs.sql.h"
#include "processes/lifecycle.h"

/* A server's workers come and go without end; an heir is among the last to finish. */
enum { MOST_CANDIDATES = 32 };

/* The processes that have ended and wait for children, by id. */
struct heirs {
    GTree *waiting;
};

/* A forked child, with the heirs that came after it. */
struct candidate {
    struct fork_point fork;
    struct inheritance *log;
    const struct identity *last; /* the last of that line, whose ending this is */
    enum ending ending;
    int64_t ended_ns;
    bool is_detached; /* by setsid or daemon */
};

/* Of a process that had objects when it forked, or that descends from one. */
struct kin {
    struct process *parent; /* NULL at the top */
    struct candidate self;
    bool ran_command;
    GHashTable *unborn; /* the number of a fork to its fork_point */
    unsigned children;  /* that came and are not finished */
    GQueue candidates;  /* the finished ones */
};

static int compare_ids(const void *a, const void *b)
{
    return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

struct heirs *heirs_new(void)
{
    struct heirs *heirs = g_new(struct heirs, 1);
    heirs->waiting = g_tree_new(compare_ids);
    return heirs;
}

static struct kin *kin_of(struct process *process)
{
    if (!process->kin) {
        process->kin = g_new0(struct kin, 1);
        process->kin->unborn = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    }
    return process->kin;
}

void heirs_fork_begins(struct process *parent, uint64_t fork)
{
    if (!parent->has_objects && !parent->kin)
        return;
    struct fork_point point = inheritance_fork(parent->objects);
    g_hash_table_insert(kin_of(parent)->unborn, GSIZE_TO_POINTER(fork),
                        g_memdup2(&point, sizeof point));
}

void heirs_child_came(struct process *child, struct process *parent, uint64_t fork)
{
    if (!fork)
        heirs_fork_begins(parent, fork);
    const struct fork_point *point =
        parent->kin ? g_hash_table_lookup(parent->kin->unborn, GSIZE_TO_POINTER(fork)) : NULL;
    if (!point)
        return;
    struct kin *kin = kin_of(child);
    kin->parent = parent;
    kin->self =
        (struct candidate){*point, inheritance_open_log(child->objects), .last = child->identity};
    parent->kin->children++;
    g_hash_table_remove(parent->kin->unborn, GSIZE_TO_POINTER(fork));
}

void heirs_note_new_session(struct process *process)
{
    if (process->kin)
        process->kin->self.is_detached = true;
}

void heirs_note_command(struct process *process)
{
    if (process->kin)
        process->kin->ran_command = true;
}

static void free_candidate(void *pointer)
{
    struct candidate *candidate = pointer;
    inheritance_free(candidate->log);
    g_free(candidate);
}

static bool has_outlived(const struct candidate *child, const struct process *parent)
{
    return child->ended_ns > parent->ended_ns || child->ending == ENDING_RUNNING;
}

/* One that ran another program comes last: it only shows that the middle process left for it. */
static bool is_likelier(const struct candidate *a, const struct candidate *b)
{
    if ((a->ending == ENDING_EXEC) != (b->ending == ENDING_EXEC))
        return b->ending == ENDING_EXEC;
    size_t a_length = inheritance_length(a->log), b_length = inheritance_length(b->log);
    return a_length != b_length ? a_length > b_length : a->is_detached >= b->is_detached;
}

static const struct candidate *choose_heir(const struct process *parent)
{
    const struct candidate *heir = NULL;
    for (const GList *link = parent->kin->candidates.head; link; link = link->next) {
        const struct candidate *child = link->data;
        bool went_on = inheritance_since(parent->objects, child->fork) == SINCE_FORK_TAKES;
        if (!child->last->was_waited_for && (!went_on || has_outlived(child, parent)) &&
            (!heir || is_likelier(child, heir)))
            heir = child;
    }
    return heir;
}

/*
 * Whether the parent left its whole teardown to the heir. Static destructors may have released
 * something, but only the parent of a detached child gets that benefit of the doubt.
 */
static bool has_handed_over(const struct process *parent, const struct candidate *heir)
{
    enum since_fork since = inheritance_since(parent->objects, heir->fork);
    bool is_detached = heir->is_detached || parent->kin->self.is_detached;
    return parent->ending != ENDING_SIGNAL && parent->ending != ENDING_EXEC &&
           (since == SINCE_FORK_NOTHING || (since == SINCE_FORK_RELEASES && is_detached));
}

/* Workers end by _exit as a rule, so that alone does not make a daemon without a teardown. */
static bool was_cut_short(const struct candidate *heir, const struct process *parent)
{
    return heir->ending != ENDING_EXIT &&
           (heir->is_detached ||
            (heir->ending != ENDING_IMMEDIATE_EXIT && has_outlived(heir, parent)));
}

static void credit(struct process *parent, const struct candidate *heir)
{
    inheritance_replay(parent->objects, heir->fork, heir->log);
    if (!has_handed_over(parent, heir))
        return;
    if (heir->ending == ENDING_EXIT && heir->is_detached)
        sql_set_heir(parent->run->record, heir->last->id, parent->id);
    else if (parent->ending == ENDING_EXIT && was_cut_short(heir, parent) &&
             inheritance_keep_all(parent->objects, heir->fork))
        run_note(parent->run, parent->id,
                 "objects that were left to a forked daemon are taken as kept, since it ended "
                 "without a teardown");
}

/* Gives the process as a candidate for its own parent. */
static struct candidate *settle(struct process *process)
{
    struct kin *kin = process->kin;
    struct candidate *self = g_memdup2(&kin->self, sizeof kin->self);
    self->ending = kin->ran_command && !process->has_objects ? ENDING_EXEC : process->ending;
    self->ended_ns = process->ended_ns;
    const struct candidate *heir = process->ending == ENDING_RUNNING ? NULL : choose_heir(process);
    if (heir && heir->ending != ENDING_EXEC)
        credit(process, heir);
    if (heir && has_handed_over(process, heir)) {
        self->last = heir->last;
        self->ending = heir->ending;
        self->ended_ns = heir->ended_ns;
        self->is_detached |= heir->is_detached;
    }
    g_queue_clear_full(&kin->candidates, free_candidate);
    g_hash_table_unref(kin->unborn);
    g_clear_pointer(&process->kin, g_free);
    process_finish(process);
    return self;
}

static bool waits(const struct process *process)
{
    return process->kin->children || g_hash_table_size(process->kin->unborn);
}

/* Finishes a process, and then each ancestor that was waiting only for it. */
static void finish_upwards(struct heirs *heirs, struct process *process)
{
    while (process) {
        struct process *parent = process->kin->parent;
        g_tree_remove(heirs->waiting, GUINT_TO_POINTER(process->id));
        struct candidate *candidate = settle(process);
        if (!parent) {
            free_candidate(candidate);
            return;
        }
        parent->kin->children--;
        g_queue_push_tail(&parent->kin->candidates, candidate);
        if (parent->kin->candidates.length > MOST_CANDIDATES)
            free_candidate(g_queue_pop_head(&parent->kin->candidates));
        process = parent->ended_ns && !waits(parent) ? parent : NULL;
    }
}

void heirs_finish(struct heirs *heirs, struct process *process)
{
    if (!process->kin) {
        process_finish(process);
        return;
    }
    process_end(process);
    if (!waits(process)) {
        finish_upwards(heirs, process);
        return;
    }
    process_snapshot(process, (struct snapshot){.kind = SNAPSHOT_TICK,
                                                .time_ns = process->ended_ns,
                                                .writes_totals = true});
    g_tree_insert(heirs->waiting, GUINT_TO_POINTER(process->id), process);
}

/* What is left waits for a fork that failed. A child has a higher id than its parent. */
void heirs_free(struct heirs *heirs)
{
    for (GTreeNode *youngest; (youngest = g_tree_node_last(heirs->waiting));)
        finish_upwards(heirs, g_tree_node_value(youngest));
    g_tree_unref(heirs->waiting);
    g_free(heirs);
}
