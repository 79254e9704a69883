/* Folds what would stop growing if another cause were mended into that cause. */
#include "core/stack_lines.h"
#include "finders/causes/study.h"

static bool is_open(const struct cause *cause)
{
    return cause->holder && cause->groups->len;
}

static void fold_storage(const struct study *study, struct cause *storage)
{
    struct cause *largest = NULL;
    uint64_t place = place_of(storage->holder);
    EACH_POINTER (struct cause, cause, study->causes)
        if (is_open(cause) && cause != storage && !cause->is_one_of_many &&
            place_of(cause->holder) == place &&
            (!largest || cause_bytes(study, cause) > cause_bytes(study, largest)))
            largest = cause;
    if (largest)
        cause_join(largest, storage);
}

/* Whether one call made both buffers of one object grow. */
static bool grew_together(const struct study *study, const struct heap_group *a,
                          const struct heap_group *b)
{
    const struct growth *first = gain_of(study, a)->growth, *second = gain_of(study, b)->growth;
    return a->field->holder == b->field->holder && first && second &&
           first->stair->site == second->stair->site && stack_has(a->stack, first->stair->site) &&
           stack_has(b->stack, first->stair->site) &&
           stack_is_within(a->stack, b->stack, first->stair->site);
}

/* A hand-written container may have several buffers, such as its entries and an index to them. */
static void fold_further_buffer(const struct study *study, struct cause *storage)
{
    EACH_POINTER (struct cause, cause, study->causes) {
        if (!is_open(cause) || !cause->entry || cause->holder->holder != storage->holder->holder)
            continue;
        EACH_POINTER (const struct heap_group, group, cause->groups) {
            if (!gain_of(study, group)->multiplies &&
                grew_together(study, storage->groups->pdata[0], group)) {
                cause_join(cause, storage);
                return;
            }
        }
    }
}

/* In C nothing says which of two pointers owns, so the smaller structure is taken for an index. */
static bool looks_on(const struct heap_share *share)
{
    return !share->owns || share->field->grip == GRIP_RAW;
}

/*
 * A weak cache or an index drops an entry when its target ends, so it grows while a leak keeps the
 * targets. One in which expired entries pile up too has a fault of its own.
 */
static void fold_onlooker(const struct study *study, struct cause *onlooker)
{
    struct cause *keeper = NULL;
    int64_t watched = 0, most = 0, expired = 0;
    EACH_POINTER (const struct heap_share, share, onlooker->heap->shares) {
        struct cause *other = cause_of(study, share->held);
        if (!other || other == onlooker || cause_of(study, share->field->holder) != onlooker)
            continue;
        if (!looks_on(share))
            return;
        if (share->field->grip != GRIP_WEAK &&
            cause_bytes(study, other) <= cause_bytes(study, onlooker))
            continue;
        watched += share->count;
        keeper = share->count > most ? other : keeper;
        most = MAX(most, share->count);
    }
    EACH_POINTER (const struct heap_group, group, onlooker->groups)
        if (group->field->grip == GRIP_WEAK) {
            const struct gain *gain = gain_of(study, group);
            if (gain->step_count >= ENOUGH_STEPS && rises_steadily(gain->steps, gain->step_count))
                return;
            expired += gain->count;
        }
    int64_t entries = onlooker->entry ? gain_of(study, onlooker->entry)->count : 0;
    if (keeper && expired < watched && watched * 2 >= entries)
        cause_join(keeper, onlooker);
}

/* Two holders of the very same objects are one cause: mending only one of them frees nothing. */
static void fold_second_owner(const struct study *study, struct cause *second)
{
    struct cause *first = NULL;
    int64_t shared = 0, most = 0, own = 0;
    EACH_POINTER (const struct heap_share, share, second->heap->shares) {
        struct cause *other = share->owns ? cause_of(study, share->held) : NULL;
        if (!other || other == second || !other->holder || other->type != second->type ||
            share->held->type != second->type || cause_of(study, share->field->holder) != second)
            continue;
        shared += share->count;
        first = share->count > most ? other : first;
        most = MAX(most, share->count);
    }
    EACH_POINTER (const struct heap_group, group, second->groups)
        own += group->type == second->type ? group->count : 0;
    if (first && shared >= own)
        cause_join(first, second);
}

/* Blocks that were held at each mark, and that the program never freed, were lost in the end. */
static void fold_into_loss(const struct study *study, struct cause *held)
{
    const struct growth *growth = gain_of(study, held->entry)->growth;
    int64_t left = 0;
    EACH_POINTER (const struct stair_source, source, growth->stair->sources)
        left += source->final_count;
    EACH_POINTER (struct cause, loss, study->causes)
        if (loss->lost == growth->finding && !growth->is_lost &&
            left * 2 >= growth->stair->staircase->kept.count) {
            cause_join(cause_root(loss), held);
            return;
        }
}

void consequences_fold_storage(struct study *study)
{
    EACH_POINTER (struct cause, cause, study->causes)
        if (is_open(cause) && !cause->entry && !cause->is_one_of_many)
            fold_storage(study, cause);
    EACH_POINTER (struct cause, cause, study->causes)
        if (is_open(cause) && !cause->entry && cause->holder->grip == GRIP_RAW)
            fold_further_buffer(study, cause);
}

void consequences_fold(struct study *study)
{
    EACH_POINTER (struct cause, cause, study->causes)
        if (is_open(cause) && cause->type)
            fold_second_owner(study, cause);
    EACH_POINTER (struct cause, cause, study->causes)
        if (is_open(cause) && !cause->has_own_objects)
            fold_onlooker(study, cause);
    EACH_POINTER (struct cause, cause, study->causes)
        if (is_open(cause) && cause->entry)
            fold_into_loss(study, cause);
}
