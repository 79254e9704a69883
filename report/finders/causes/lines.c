/*
 * Chooses the line that filled a holder. A node or a lambda is made by that line. A vector's buffer
 * is made by whichever line, a grower, found it full, so there the line is only suspected.
 */
#include "core/site.h"
#include "core/stack_lines.h"
#include "finders/causes/study.h"

#include <string.h>

enum {
    MOST_SUSPECTS = 5,
    NEAR_LINES = 15,     /* chosen: from the line that makes an object to the one that stores it */
    BYTES_FOR_EACH = 32, /* a shared_ptr, in a buffer that has just doubled */
    MOST_STACKS = 256,   /* through one line; comparing them takes the square of that */
    MOST_PIECES = 4,     /* a line that fills more holders is itself at fault */
};

/* The stair has looked past helpers that serve innocent callers too. */
static const struct viz_frame *line_of(const struct study *study, const struct heap_group *group)
{
    const struct growth *growth = gain_of(study, group)->growth;
    return growth && stack_has(group->stack, growth->stair->site) ? growth->stair->site
                                                                  : site_of(group->stack);
}

const struct viz_frame *lambda_line(const struct study *study, const struct heap_group *lambda)
{
    if (lambda->site)
        return line_of(study, lambda);
    const char *colon = strrchr(lambda->type, ':');
    if (!colon)
        return NULL;
    const char *start = lambda->type + strlen("lambda at ");
    g_autofree char *file = g_strndup(start, (size_t)(colon - start));
    return stack_cache_line(study->context->stacks, file,
                            (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10));
}

static bool is_same_function(const struct viz_frame *a, const struct viz_frame *b)
{
    return a && b && a->function && a->function == b->function && a->file == b->file;
}

static void suspect(struct cause *cause, const struct viz_frame *line)
{
    if (line && cause->suspects->len < MOST_SUSPECTS &&
        !g_ptr_array_find(cause->suspects, line, NULL))
        g_ptr_array_add(cause->suspects, (void *)line);
}

static void settle_on_suspects(struct cause *cause)
{
    cause->line = cause->suspects->len ? cause->suspects->pdata[0] : NULL;
    cause->confidence = cause->suspects->len > 1 ? CONFIDENCE_AMBIGUOUS : CONFIDENCE_INFERRED;
    if (cause->suspects->len == 1)
        g_ptr_array_set_size(cause->suspects, 0);
}

/* A lambda that was written further out on the node's stack was handed to a helper. */
static void blame_node(const struct study *study, struct cause *cause)
{
    for (const struct heap_field *field = cause->entry->fields; field; field = field->next) {
        const struct heap_group *held = field->groups;
        const struct viz_frame *line =
            held && !held->next && heap_is_lambda(held) ? lambda_line(study, held) : NULL;
        bool is_past_line = false;
        for (size_t i = 0; line && i < cause->stack->count; i++) {
            const struct viz_frame *frame = cause->stack->frames[i];
            if (is_past_line && is_same_function(frame, line)) {
                cause->line = frame;
                return;
            }
            is_past_line |= frame == cause->line;
        }
    }
}

static void add_grower(GPtrArray *growers, const struct viz_stack *stack)
{
    static const char *const verbs[] = {"push_", "emplace", "insert", "append"};
    bool adds = false;
    for (size_t i = 0; i < stack->count && stack->frames[i]->foreign; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(verbs); k++)
            adds |= strstr(stack->frames[i]->function ?: "", verbs[k]) != NULL;
    EACH_POINTER (const struct viz_stack, known, growers)
        adds &= stack_user_path(known) != stack_user_path(stack);
    if (adds)
        g_ptr_array_add(growers, (void *)stack);
}

/* The stacks that were seen to make a buffer grow by adding to it. The caller frees the array. */
static GPtrArray *growers_of(const struct study *study, const struct cause *cause,
                             const struct heap_group *buffer)
{
    GPtrArray *growers = g_ptr_array_new();
    const struct gain *gain = gain_of(study, buffer);
    add_grower(growers, buffer->stack);
    EACH_POINTER (const struct heap_group, group, gain->alike)
        add_grower(growers, group->stack);
    for (unsigned i = 0; gain->growth && i < gain->growth->stair->sources->len; i++) {
        const struct stair_source *source = gain->growth->stair->sources->pdata[i];
        if (!heap_groups_of_site(cause->heap, source->id)->len)
            add_grower(growers, context_stack(study->context, source->stack));
    }
    return growers;
}

/* The grower's frame in the call that made the object, if it comes soon after the making. */
static const struct viz_frame *storing_frame(const struct viz_stack *made,
                                             const struct viz_stack *grower)
{
    size_t shared = stack_shared_callers(made, grower);
    if (shared >= MIN(made->count, grower->count))
        return NULL;
    const struct viz_frame *making = made->frames[made->count - 1 - shared];
    const struct viz_frame *storing = grower->frames[grower->count - 1 - shared];
    bool is_near = is_same_function(making, storing) && !storing->foreign &&
                   making->line < storing->line && storing->line - making->line <= NEAR_LINES;
    /* Two functions that main calls in turn need have nothing to do with each other. */
    return is_near && (making == site_of(made) || storing == site_of(grower) ||
                       g_strcmp0(storing->function, "main") != 0)
               ? storing
               : NULL;
}

/* Whether a buffer grew from a size that left no room for the passing elements of other lines. */
static bool was_filled_by_leak(const struct study *study, const struct cause *cause,
                               const struct heap_group *buffer)
{
    const struct gain *gain = gain_of(study, buffer);
    int64_t elements = 0;
    for (const struct heap_group *held = cause->entry->field->groups; held; held = held->next)
        elements += gain_of(study, held)->early_count;
    return gain->bytes > 0 && gain->early_bytes <= elements * BYTES_FOR_EACH;
}

static void blame_element(const struct study *study, struct cause *cause,
                          const struct heap_group *buffer)
{
    g_autoptr(GPtrArray) growers = growers_of(study, cause, buffer);
    const struct viz_stack *made = cause->stack;
    const struct viz_frame *own = cause->line, *nearest = NULL;
    bool has_one_line = growers->len > 0;
    EACH_POINTER (const struct viz_stack, grower, growers) {
        if (stack_has(grower, own))
            return;
        has_one_line &= site_of(grower) == site_of(growers->pdata[0]);
        const struct viz_frame *storing =
            stack_has(made, site_of(grower)) ? site_of(grower) : storing_frame(made, grower);
        if (storing && (!nearest || storing->line < nearest->line)) {
            nearest = storing;
            cause->stack = grower;
        }
    }
    if (!nearest && has_one_line && was_filled_by_leak(study, cause, buffer)) {
        cause->stack = growers->pdata[0];
        nearest = site_of(cause->stack);
    }
    suspect(cause, nearest);
    if (!nearest || !stack_has(made, nearest))
        suspect(cause, own);
    EACH_POINTER (const struct viz_stack, grower, growers)
        if (grower != cause->stack)
            suspect(cause, site_of(grower));
    settle_on_suspects(cause);
}

static void blame_buffer(const struct study *study, struct cause *cause)
{
    const struct heap_group *buffer = cause->groups->pdata[0];
    while (buffer->field->grip == GRIP_WEAK && buffer->field->holder &&
           buffer->field->holder->is_storage)
        buffer = buffer->field->holder;
    cause->stack = buffer->stack;
    for (const struct heap_field *field = buffer->fields; field; field = field->next)
        for (const struct heap_group *held = field->groups; held; held = held->next)
            if (is_inline_lambda(held))
                suspect(cause, lambda_line(study, held));
    if (!cause->suspects->len) {
        suspect(cause, line_of(study, buffer));
        g_autoptr(GPtrArray) growers = growers_of(study, cause, buffer);
        EACH_POINTER (const struct viz_stack, grower, growers)
            if (!stack_has(grower, cause->suspects->len ? cause->suspects->pdata[0] : NULL))
                suspect(cause, site_of(grower));
    }
    settle_on_suspects(cause);
}

static void blame(const struct study *study, struct cause *cause)
{
    const struct heap_group *entry = cause->entry;
    if (!entry) {
        blame_buffer(study, cause);
        return;
    }
    const struct heap_group *above = entry->field->holder;
    const struct viz_frame *written =
        above && is_inline_lambda(above) ? lambda_line(study, above) : NULL;
    cause->stack = entry->stack;
    cause->line = written ?: line_of(study, entry);
    if (written || heap_is_lambda(entry))
        return;
    if (above && above->is_storage && (!entry->is_storage || gain_of(study, above)->bytes > 0))
        blame_element(study, cause, above);
    else if (entry->is_storage)
        blame_node(study, cause);
}

/* Whether two causes at one line fill the same holder with the same things. */
static bool is_alike(const struct cause *a, const struct cause *b)
{
    return place_of(a->holder) == place_of(b->holder) && a->type == b->type &&
           site_of(a->kept->stack) == site_of(b->kept->stack);
}

/* The innermost line beyond the shared one that leads to this piece alone, and to all of it. */
static const struct viz_frame *own_caller(const struct cause *piece, const GPtrArray *together)
{
    bool is_past_line = false;
    for (size_t i = 0; i < piece->stack->count; i++) {
        const struct viz_frame *frame = piece->stack->frames[i];
        bool tells = is_past_line && !frame->foreign;
        EACH_POINTER (const struct cause, other, together)
            tells &= stack_has(other->stack, frame) == is_alike(other, piece);
        if (tells)
            return frame;
        is_past_line |= frame == piece->line;
    }
    return NULL;
}

/* A helper that fills different holders, or one with different things, serves different causes. */
static void move_to_callers(const GPtrArray *together)
{
    if (together->len > MOST_STACKS)
        return;
    g_autoptr(GPtrArray) callers = g_ptr_array_new();
    g_autoptr(GHashTable) pieces = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct cause, cause, together) {
        void *caller = cause->suspects->len ? NULL : (void *)own_caller(cause, together);
        g_hash_table_add(pieces, caller);
        if (!caller || g_hash_table_size(pieces) > MOST_PIECES)
            return;
        g_ptr_array_add(callers, caller);
    }
    for (unsigned i = 0; g_hash_table_size(pieces) > 1 && i < together->len; i++)
        ((struct cause *)together->pdata[i])->line = callers->pdata[i];
}

/* Arrays of the causes that have one line. */
static GHashTable *by_line(const struct study *study)
{
    GHashTable *lines = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_POINTER (struct cause, cause, study->causes) {
        if (!cause->holder || !cause->groups->len || !cause->line)
            continue;
        if (!g_hash_table_contains(lines, cause->line))
            g_hash_table_insert(lines, (void *)cause->line, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(lines, cause->line), cause);
    }
    return lines;
}

/*
 * A line may make a value itself and call another to make the node for it. Both fill one holder, so
 * the outer line stands for both.
 */
static void move_to_filling_caller(struct cause *cause, GHashTable *lines)
{
    uint64_t place = place_of(cause->holder);
    const struct viz_frame *own = cause->line;
    bool is_past_line = false;
    for (size_t i = 0; i < cause->stack->count; i++) {
        const struct viz_frame *frame = cause->stack->frames[i];
        const GPtrArray *there = is_past_line ? g_hash_table_lookup(lines, frame) : NULL;
        for (unsigned k = 0; there && k < MIN(there->len, MOST_STACKS); k++)
            if (place_of(((const struct cause *)there->pdata[k])->holder) == place)
                cause->line = frame;
        is_past_line |= frame == own;
    }
}

/* A compiler may give two like calls one line. Raw pointers, though, may be two ends of one list.
 */
static bool are_two_containers(const struct heap_field *a, const struct heap_field *b)
{
    return a->grip == GRIP_STRONG && b->grip == GRIP_STRONG && a->groups->is_storage &&
           place_of(a) != place_of(b) && (a->name != b->name || (a->holder && !a->holder->site));
}

static void join_largest(const struct study *study, GPtrArray *together)
{
    for (unsigned pieces = 1; together->len; pieces++) {
        struct cause *largest = together->pdata[0];
        int64_t most = 0;
        EACH_POINTER (struct cause, cause, together) {
            int64_t bytes = cause_bytes(study, cause);
            largest = bytes > most ? cause : largest;
            most = MAX(most, bytes);
        }
        g_ptr_array_remove(together, largest);
        for (unsigned i = together->len; i-- > 0;) {
            const struct cause *cause = together->pdata[i];
            if (pieces == MOST_PIECES || !are_two_containers(largest->holder, cause->holder))
                cause_join(largest, g_ptr_array_steal_index(together, i));
        }
    }
}

void causes_blame(struct study *study)
{
    EACH_POINTER (struct cause, cause, study->causes) {
        if (cause->holder && cause->groups->len) {
            cause_name_kept(study, cause);
            blame(study, cause);
        }
    }
    GHashTableIter each;
    void *together;
    g_autoptr(GHashTable) shared = by_line(study);
    for (g_hash_table_iter_init(&each, shared); g_hash_table_iter_next(&each, NULL, &together);)
        move_to_callers(together);
    g_autoptr(GHashTable) moved = by_line(study);
    EACH_POINTER (struct cause, cause, study->causes)
        if (cause->entry && cause->groups->len && !cause->suspects->len)
            move_to_filling_caller(cause, moved);
    g_autoptr(GHashTable) final = by_line(study);
    for (g_hash_table_iter_init(&each, final); g_hash_table_iter_next(&each, NULL, &together);)
        join_largest(study, together);
}
