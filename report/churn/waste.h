/* The findings about waste rather than leaks. `track churn` and `track frames` each show some. */
#ifndef REPORT_WASTE_H
#define REPORT_WASTE_H

#include "assets/culprits.h"
#include "cli/command.h"

enum { EVIDENCE_ROWS = 10 };

#define KIND_BIT(kind) (1U << (kind))

/* Each sees the findings of those before it, and leaves to them what they explain. */
void find_reload_churn(const struct history *history, struct findings *findings);
void find_storms(const struct history *history, struct findings *findings);
void find_bursts(const struct history *history, struct findings *findings);
void find_duplicates(const struct history *history, struct findings *findings);
void find_scene_overlap(const struct history *history, struct findings *findings);
void find_load_trouble(const struct history *history, struct findings *findings);

/* Folds `effect` into an earlier finding of one of `kinds` whose call led to it. */
void waste_fold(struct findings *findings, const struct finding *effect, unsigned kinds);

/*
 * Folds `effect` into a leak of objects of its type. If there is none, but what it is about was
 * never torn down, a leak of another type is taken to pin it.
 */
void waste_fold_into_leak(struct findings *findings, const struct finding *effect,
                          bool outlived_teardown);

/* Whether `inner` ran within the call of a function that `outer` was at `site` in. */
bool stack_is_within(const struct viz_stack *inner, const struct viz_stack *outer,
                     const struct viz_frame *site);

/* What the two commands have in common. */
struct waste_page {
    struct context *context;
    GPtrArray *histories;
    struct viz_node *document;
    unsigned limit; /* on the rows of each table */
};

extern const struct command_option waste_options[];

/* Opens the record, and starts a document with the findings of `kinds`. */
bool waste_page_open(struct waste_page *page, struct invocation *invocation, unsigned kinds,
                     GError **error);

/* The section of one process, in `list`. */
struct viz_node *waste_page_process(const struct waste_page *page, struct viz_node *list,
                                    const struct history *history);

/* Says how many of `rows` the limit left out. */
void waste_page_omitted(const struct waste_page *page, struct viz_node *section, unsigned rows);

#endif
