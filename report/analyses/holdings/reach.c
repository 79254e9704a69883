/* Walks from holders to what they hold, and back. */
#include "analyses/holdings/reach.h"

void reach_fetch_ahead(const struct holdings *holdings, const GArray *queue, unsigned next)
{
    if (next + 2 * FETCH_AHEAD >= queue->len)
        return;
    const uint32_t *coming = &g_array_index(queue, uint32_t, next + FETCH_AHEAD);
    __builtin_prefetch(&holdings->first_held[coming[FETCH_AHEAD]]);
    __builtin_prefetch(&holdings->held[holdings->first_held[*coming]]);
    __builtin_prefetch(&holdings->held[holdings->first_held[*coming + 1]]);
}

void reach_mark(const struct holdings *holdings, uint32_t object, bool *marks, GArray *pending)
{
    g_array_set_size(pending, 0);
    g_array_append_vals(pending, &object, !marks[object]);
    marks[object] = true;
    for (unsigned next = 0; next < pending->len; next++) {
        uint32_t holder = g_array_index(pending, uint32_t, next);
        reach_fetch_ahead(holdings, pending, next);
        for (uint32_t i = holdings->first_held[holder]; i < holdings->first_held[holder + 1]; i++) {
            uint32_t held = holdings->held[i].object;
            if (!marks[held])
                g_array_append_val(pending, held);
            marks[held] = true;
        }
    }
}

/* Depth first over the unmarked objects. Of those left, the last to finish is on a cycle. */
static GArray *finishing_order(const struct holdings *holdings, const bool *marks)
{
    struct step {
        uint32_t object, next;
    };
    g_autofree bool *is_seen = g_memdup2(marks, holdings->objects->len);
    g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(struct step));
    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t start = 0; start < holdings->objects->len; start++) {
        struct step first = {start, holdings->first_held[start]};
        g_array_append_vals(path, &first, !is_seen[start]);
        is_seen[start] = true;
        while (path->len) {
            struct step *step = &g_array_index(path, struct step, path->len - 1);
            if (step->next == holdings->first_held[step->object + 1]) {
                g_array_append_val(order, step->object);
                g_array_set_size(path, path->len - 1);
                continue;
            }
            uint32_t held = holdings->held[step->next++].object;
            if (!is_seen[held])
                g_array_append_val(path, ((struct step){held, holdings->first_held[held]}));
            is_seen[held] = true;
        }
    }
    return order;
}

/* Nothing outside holds the cycle, so its members are all who hold `start`, however indirectly. */
static GArray *cycle_through(const struct holdings *holdings, uint32_t start, bool *is_member)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_array_append_val(members, start);
    is_member[start] = true;
    for (unsigned next = 0; next < members->len; next++) {
        const struct tracked *object = object_at(holdings, g_array_index(members, uint32_t, next));
        for (uint32_t i = object->first_hold; i < object->end_hold; i++) {
            uint32_t holder = hold_at(holdings, i)->holder;
            if (!is_member[holder])
                g_array_append_val(members, holder);
            is_member[holder] = true;
        }
    }
    return members;
}

void reach_cycles(const struct holdings *holdings, bool *marks, cycle_visitor visit, void *data)
{
    g_autoptr(GArray) order = finishing_order(holdings, marks);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *is_member = g_new0(bool, holdings->objects->len);
    for (unsigned i = order->len; i-- > 0;) {
        uint32_t start = g_array_index(order, uint32_t, i);
        if (marks[start])
            continue;
        g_autoptr(GArray) members = cycle_through(holdings, start, is_member);
        visit(members, data);
        reach_mark(holdings, start, marks, pending);
    }
}
