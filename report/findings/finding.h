/* Findings: what finders add, and what the report shows and the gate judges. */
#ifndef REPORT_FINDING_H
#define REPORT_FINDING_H

#include "core/context.h"
#include "core/kinds.h"

enum confidence { CONFIDENCE_EXACT, CONFIDENCE_INFERRED, CONFIDENCE_AMBIGUOUS };

const char *confidence_name(enum confidence confidence);

struct stair;

struct finding {
    enum kind kind;
    enum viz_severity severity; /* starts as the kind's */
    enum confidence confidence;
    uint32_t process;       /* an error in a damaged process becomes a warning */
    const char *type, *key; /* of the objects, from context_text; may be NULL */
    const char *tag, *pool; /* likewise; the policy selects by these four */
    const char *own_type;   /* shown in place of a `type` that only comes from a function's name */
    const char *library;    /* the file's name, if the loss is that library's own */
    const char *bystander;  /* the program of the system, not under test, whose leak it is */
    int64_t count, bytes;
    bool has_estimated_bytes; /* by a probe, from dimensions and formats */
    int64_t pinned_alike;     /* the objects of its type that it keeps alive */
    const char *unit;         /* a plural constant; starts as the kind's */

    const struct viz_stack *stack;
    const struct viz_frame *site; /* starts as site_of(stack) */
    const struct viz_frame *release_site;
    GPtrArray *suspects; /* frames, likeliest first; the first becomes the site when ambiguous */

    /*
     * Owned. Merging changes count and bytes, so a message that states them is best made by
     * `describe`, which is called afterwards. Otherwise the totals are appended to `message`.
     */
    char *message, *advice;
    char *(*describe)(const struct finding *finding);

    /*
     * Evidence: add fields, tables and trees, a chart with the key "chart" and a graph with the key
     * "graph". Of merged findings, the worst one's is kept.
     */
    struct viz_node *details;

    /* Other sites that this cause accounts for. Findings of later kinds there are folded in. */
    GPtrArray *explains;
    GPtrArray *explained_stacks; /* the same by stack, for `lost` and the kinds after it */

    const struct stair *stair; /* of a stair-step */

    /* Of lost blocks. */
    GPtrArray *cycle_stacks;   /* of those that lead back to their root */
    bool is_after_final_check; /* they were still reached when the program asked for that */

    /* Set after the finders have run. */
    const struct context *context;
    char *signature;
    GPtrArray *merged; /* the findings of this kind that were added into it */
    GPtrArray *folded; /* those of later kinds with the same cause */
    const struct suppression *suppression;
    enum viz_outcome outcome;
    char *reason;

    /* Set from heap snapshots; see finders/causes/causes.h. */
    struct viz_node *holders; /* a section with "path"; NULL if that is unknown */
    bool has_sure_owner; /* a smart pointer or a container keeps it, so no count could tell more */
    GPtrArray *parts; /* the settled findings that it stands for, the signed one first; borrowed */
};

struct findings {
    GPtrArray *all;        /* struct finding, worst first once settled */
    GPtrArray *suppressed; /* moved here from `all` by the policy */
    GPtrArray *replaced;   /* moved here when they became parts of a cause */
    GPtrArray *evidence;   /* what stair-steps point into; its finder says how to free it */
    GPtrArray *notes;      /* strings: hints for the run's summary */

    /* About the record that was searched last. */
    const struct context *context;
    bool checked[KIND_LIMIT];
    char *why_unchecked[KIND_LIMIT];
};

/* For finders */

/* Adds a finding. One for each stack and process is fine: those with one site are merged later. */
struct finding *findings_add(struct findings *findings, enum kind kind, uint32_t process,
                             const struct viz_stack *stack);
void findings_note(struct findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/*
 * A policy can require the stair-step and lost checks, which not every run allows. Their finders
 * say that they could judge the run, or why not. A reason outweighs findings_checked.
 */
void findings_checked(struct findings *findings, enum kind kind);
void findings_unchecked(struct findings *findings, enum kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Attaches a further stack, such as ("origin_stack", "allocated at"); null if it is empty. */
void finding_add_stack(struct finding *finding, const char *key, const char *label,
                       const struct viz_stack *stack);

/* For commands; finders/list.h runs the finders */

struct findings *findings_new(const struct context *context);

/* Suppresses, merges, signs and sorts. */
void findings_settle(struct findings *findings);

void findings_free(struct findings *findings);

/* "2 errors, 1 warning, 3 suppressed", or "no findings". */
char *findings_tally(const struct findings *findings);

/* Sorts an array of findings, worst first. */
void findings_sort(GPtrArray *findings);

/* Worst first. */
int finding_compare(const struct finding *a, const struct finding *b);

struct viz_node *finding_show(const struct finding *finding, struct viz_node *list);

#endif
