/* The survivors whose blame is inferred, and the groups in which they are judged together. */
#ifndef REPORT_HOLDINGS_POPULATION_H
#define REPORT_HOLDINGS_POPULATION_H

#include "analyses/inference/tally.h"

/* Those that are kept on purpose, or by another survivor, are used differently from the rest. */
enum standing { STANDING_LEAKED, STANDING_KEPT, STANDING_MEMBER, STANDINGS };

struct population {
    uint32_t process;
    const char *type;
    enum standing standing;
    GPtrArray *tallies;
    GHashTable *distinct;
    int64_t takes_of_type; /* in the process, without a holder */
    uint32_t first_source; /* that of its first blame */
    bool has_guess;        /* at which of its objects a cycle began */
};

struct survivor {
    uint32_t object;
    uint32_t holder; /* the object that it is a member of, or NO_INDEX */
    struct population *population;
    struct tally *tally;
    int64_t held_by_leaks; /* of one that is no member: the references that are not its fault */
};

#endif
