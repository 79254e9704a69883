/* The roots of one kind at one line, with all that they keep alive. Each becomes one finding. */
#ifndef REPORT_HOLDINGS_CAUSES_H
#define REPORT_HOLDINGS_CAUSES_H

#include "analyses/holdings/roots.h"

/* The objects from one source that a cause keeps alive. */
struct pinned {
    uint32_t source, example; /* NO_INDEX if the example went with a holder that was forced */
    int64_t count, bytes;
    const char *key; /* of such an example */
};

struct cause {
    enum kind kind;
    enum viz_severity severity;
    enum confidence confidence;
    uint32_t process;
    const struct viz_frame *line, *release_line;
    const char *foreign_type; /* tells causes apart where the line is not the user's */
    bool counts_objects, piles_up;

    struct root example; /* of the source with the most */
    int64_t count;
    int64_t line_total, line_released; /* of all that the line took or made */
    GArray *holds;                     /* the guilty ones */
    GArray *objects;                   /* those that it concerns directly */

    GArray *pinned; /* struct pinned, largest first; `objects` included */
    int64_t bytes;
    GHashTable *sources; /* the indexes of the sources of every reference that it explains */
    GHashTable *places;  /* the ids of their holders' places */

    const struct finding *finding; /* while the findings last */
};

struct causes {
    GPtrArray *all;
    bool *is_guilty; /* for each hold */
};

/* Of the end of the run. It belongs to the holdings. */
const struct causes *causes_of(struct holdings *holdings);
void causes_free(struct causes *causes);

#endif
