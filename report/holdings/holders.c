/* Looks a holder up as an object, and else as a place in memory. */
#include "holdings/holders.h"

char *words_for_holder(const struct holdings *holdings, const struct hold *hold)
{
    const struct place *place = holdings_place(holdings, hold->place);
    if (hold->holder != NO_INDEX)
        return g_strdup(object_source(holdings, hold->holder)->type ?: "object");
    if (place_is_global(place))
        return g_strconcat("global ", place->name, NULL);
    if (place && g_str_equal(place->kind, "pool"))
        return g_strconcat("block of ", place->name ? "pool " : "a pool", place->name, NULL);
    if (place)
        return g_strdup("heap block");
    return g_strdup(hold->with == HELD_WITH_HOLDER   ? "variable"
                    : hold->with == HELD_WITH_HANDLE ? "unbound handle"
                                                     : "unnamed holder");
}

uint32_t holder_origin_stack(const struct holdings *holdings, const struct hold *hold)
{
    const struct place *place = holdings_place(holdings, hold->place);
    return hold->holder != NO_INDEX ? object_source(holdings, hold->holder)->stack
           : place                  ? place->allocated_stack
                                    : 0;
}

uint32_t holder_end_stack(const struct holdings *holdings, const struct hold *hold)
{
    const struct place *place = holdings_place(holdings, hold->place);
    if (!hold->is_dead)
        return 0;
    uint32_t destroyed =
        hold->holder != NO_INDEX ? object_at(holdings, hold->holder)->ended_stack : 0;
    return destroyed ?: place ? place->freed_stack : 0;
}
