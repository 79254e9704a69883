/* Finds lost blocks in the snapshots, and the cycles of smart pointers among them. */
#include "analyses/owners/path.h"
#include "core/site.h"
#include "finders/causes/study.h"

#include <string.h>

bool is_owning_cycle(const struct heap_share *closer)
{
    if (!closer->closes_cycle || !closer->field->holder || closer->held->field->root != ROOT_CYCLE)
        return false;
    for (const struct heap_field *field = closer->field; field->holder;
         field = field->holder->field)
        if (field->grip != GRIP_STRONG)
            return false;
    return true;
}

const struct heap_share *owning_cycle_of(const struct heap_group *top)
{
    const struct heap_share *share = top ? top->shares : NULL;
    while (share && !is_owning_cycle(share))
        share = share->next;
    return share;
}

/* 2 if these blocks are roots of the finding, 1 if they hang from its roots. */
static int closeness(const struct finding *lost, const struct heap_group *group)
{
    bool is_root = lost->stack == group->stack;
    EACH_POINTER (const struct finding, merged, lost->merged)
        is_root |= merged->stack == group->stack;
    return is_root ? 2 : g_ptr_array_find(lost->explained_stacks, group->stack, NULL);
}

static struct finding *finding_of(const struct study *study, const struct heap_group *top)
{
    struct finding *best = NULL;
    EACH_POINTER (struct finding, lost, study->losses)
        if (closeness(lost, top) > (best ? closeness(best, top) : 0))
            best = lost;
    return best;
}

static bool mentions_lambda(const char *name)
{
    return name &&
           (strstr(name, "<lambda") || strstr(name, "{lambda") || strstr(name, "(lambda at "));
}

/* A template stores a lambda under functions that have its type among their own arguments. */
static const struct viz_frame *line_of_embedded_lambda(const struct heap_group *group)
{
    const struct viz_stack *stack =
        group->site && mentions_lambda(group->type) ? group->stack : NULL;
    for (size_t i = 1; stack && i < stack->count; i++)
        if (mentions_lambda(stack->frames[i - 1]->function) &&
            !mentions_lambda(stack->frames[i]->function) &&
            frame_owner(stack->frames[i]) == OWNER_USER)
            return stack->frames[i];
    return NULL;
}

/* A lambda on the way round was given its pointer where it was written. */
static void blame(const struct study *study, struct cause *cause)
{
    const struct heap_share *closer = owning_cycle_of(cause->top);
    cause->stack = cause->lost ? cause->lost->stack : cause->top->stack;
    cause->line = cause->lost ? cause->lost->site : site_of(cause->stack);
    cause->confidence = closer ? CONFIDENCE_INFERRED : CONFIDENCE_EXACT;
    for (const struct heap_group *member = closer ? closer->field->holder : NULL; member;
         member = member->field->holder) {
        const struct viz_frame *line =
            heap_is_lambda(member) ? lambda_line(study, member) : line_of_embedded_lambda(member);
        if (line) {
            cause->line = line;
            cause->stack = member->site ? member->stack : cause->stack;
            cause->confidence = CONFIDENCE_EXACT;
        }
    }
}

static struct cause *add_loss(struct study *study, const struct heap_tree *heap,
                              const struct heap_group *top, struct finding *lost)
{
    struct cause *cause = cause_new(study, heap);
    cause->top = cause->kept = top;
    cause->lost = lost;
    cause->type = top->type;
    cause->is_counted = !top->is_storage;
    blame(study, cause);
    return cause;
}

struct cause *loss_of(struct study *study, const struct heap_tree *heap,
                      const struct heap_group *top)
{
    struct finding *lost = finding_of(study, top);
    EACH_POINTER (struct cause, cause, study->causes)
        if (cause->top && (lost ? cause->lost == lost
                                : !cause->lost && cause->top->type == top->type &&
                                      site_of(cause->top->stack) == site_of(top->stack)))
            return cause_root(cause);
    return add_loss(study, heap, top, lost);
}

static const struct heap_group *top_of(const struct heap_group *group)
{
    while (group->field->holder)
        group = group->field->holder;
    return group;
}

/* The group with most of its roots. In a snapshot from before the loss, they still have a holder.
 */
static const struct heap_group *roots_of(const struct heap_tree *heap, const struct finding *lost)
{
    const struct heap_group *best = NULL;
    int64_t best_rank = 0;
    EACH_POINTER (const struct heap_group, group, heap->groups) {
        if (!group->site || group->stack != lost->stack)
            continue;
        enum root_kind root = heap_root_of(group->field)->root;
        int64_t rank = group->count + ((int64_t)(root == ROOT_LOST || root == ROOT_CYCLE) << 50) +
                       ((int64_t)!group->field->holder << 48);
        best = rank > best_rank ? group : best;
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

void causes_add_losses(struct study *study)
{
    const GArray *snapshots = study->snapshots;
    const struct heap_snapshot *last =
        &g_array_index(snapshots, struct heap_snapshot, snapshots->len - 1);
    if (!study->losses->len || !last->has_types)
        return;
    const struct heap_tree *heap = study_tree(study, last);
    EACH_POINTER (struct finding, lost, study->losses) {
        const struct heap_group *roots = roots_of(heap, lost);
        if (roots)
            add_loss(study, heap, owning_cycle_of(top_of(roots)) ? top_of(roots) : roots, lost);
    }
    /* The scan may take any member of a cycle for its root, and so report one cycle at many lines.
     */
    EACH_POINTER (struct cause, cause, study->causes)
        EACH_POINTER (struct cause, earlier, study->causes)
            if (earlier != cause && !earlier->into && !cause->into && earlier->top == cause->top &&
                owning_cycle_of(cause->top))
                cause_join(cause, earlier);
}

/* A capture is likelier to be the mistake than a pointer upwards, and that than any other. */
static int weakness(const struct heap_step *step)
{
    static const char *const upwards[] = {"parent", "owner", "prev", "back", "host", "manager"};
    if (!step->field)
        return 0;
    if (heap_is_lambda(step->holder))
        return 4;
    g_autofree char *name = g_ascii_strdown(step->field, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(upwards); i++)
        if (strstr(name, upwards[i]))
            return 3;
    return strstr(name, "[]") ? 1 : 2;
}

char *cycle_advice(const struct heap_tree *heap, const struct heap_share *closer)
{
    g_autoptr(GArray) path = heap_path(heap, closer->field);
    const struct heap_step *best = NULL;
    EACH (const struct heap_step, step, path)
        if (step->holder && weakness(step) >= (best ? weakness(best) : 1))
            best = step;
    if (!best)
        return g_strdup("Make one of these pointers weak, or clear it before letting go of them.");
    if (heap_is_lambda(best->holder))
        return g_strdup_printf("Let the %s capture %s as a weak pointer.", best->type, best->field);
    return g_strdup_printf("Make %s%s%s a weak pointer, or clear it before letting go of them.",
                           best->type ?: "", best->type ? "::" : "", best->field);
}
