/* Looks a holder up as an object, and else as a place in memory. */
#include "analyses/holdings/holders.h"

struct holder holder_of(const struct holdings *holdings, const struct hold *hold)
{
    const struct place *place = holdings_place(holdings, hold->place);
    if (hold->holder != NO_INDEX)
        return (struct holder){"object", object_source(holdings, hold->holder)->type};
    if (place)
        return (struct holder){place_kind_words[place->kind], place->name};
    return (struct holder){.kind = hold->with == PAIRED_BY_HOLDER   ? "variable"
                                   : hold->with == PAIRED_BY_HANDLE ? "handle"
                                                                    : "unnamed"};
}

char *words_for_holder(const struct holdings *holdings, const struct hold *hold)
{
    static const struct {
        const char *kind, *before_name, *nameless;
    } phrases[] = {
        {"object", "", "object"},
        {"global", "global ", "global"},
        {"pool", "block of pool ", "block of a pool"},
        {"block", NULL, "heap block"},
        {"variable", NULL, "variable"},
        {"handle", NULL, "unbound handle"},
    };
    struct holder holder = holder_of(holdings, hold);
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (g_str_equal(phrases[i].kind, holder.kind))
            return holder.name && phrases[i].before_name
                       ? g_strconcat(phrases[i].before_name, holder.name, NULL)
                       : g_strdup(phrases[i].nameless);
    return g_strdup("unnamed holder");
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
