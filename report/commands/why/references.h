/* The subject as annotated objects, which references hold. */
#ifndef REPORT_WHY_REFERENCES_H
#define REPORT_WHY_REFERENCES_H

#include "analyses/owners/inquiry.h"
#include "commands/lineage/choice.h"

struct annotated {
    bool is_known; /* the run had such a key or type */
    bool is_key;
    GArray *objects; /* indexes in the holdings of `moment`; NULL unless some were alive */
    struct moment moment;
    const char *moment_words;
    GHashTable *stacks; /* that allocated their blocks, where that is known */
    const char *type;   /* of one of them */
};

/* Where it finds some alive, only the snapshot of that moment stays a candidate. */
struct annotated annotated_find(struct inquiry *inquiry, const char *typed);
void annotated_clear(struct annotated *annotated);

/* A tree for people, and an entry in `owners` for each chain of holders. */
void annotated_show(struct context *context, const struct annotated *annotated, unsigned limit,
                    struct viz_node *parent, struct viz_node *owners);

/* Says how to ask about the annotated objects that are left at the end, if there are any. */
void annotated_show_hint(struct context *context, struct viz_node *notes);

#endif
