/* What is known of the holder of a reference. */
#ifndef REPORT_HOLDINGS_HOLDERS_H
#define REPORT_HOLDINGS_HOLDERS_H

#include "analyses/holdings/holdings.h"

struct holder {
    const char *kind; /* "object", "global", "block", "pool", "variable", "handle" or "unnamed" */
    const char *name; /* the object's type, the variable or the pool; may be NULL */
};

struct holder holder_of(const struct holdings *holdings, const struct hold *hold);

/* "Entity", "global g_cache", "heap block": who holds it, without saying whether it lives. */
char *words_for_holder(const struct holdings *holdings, const struct hold *hold);

/* Where the holder was made, and where it ended. 0 if unknown. */
uint32_t holder_origin_stack(const struct holdings *holdings, const struct hold *hold);
uint32_t holder_end_stack(const struct holdings *holdings, const struct hold *hold);

#endif
