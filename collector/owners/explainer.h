/*
 * Turns heap snapshots into trees of owners, on a thread of its own, and stores them. The main
 * thread calls these functions.
 */
#ifndef COLLECTOR_OWNERS_EXPLAINER_H
#define COLLECTOR_OWNERS_EXPLAINER_H

#include "graph/graph.h"
#include "state/process.h"

struct explanation;

struct explainer *explainer_new(struct run *run);
void explainer_free(struct explainer *explainer);

/* Whether a process is worth it: the system's own programs are not, unless they have types. */
bool explainer_is_for(struct explainer *explainer, const struct process *process);
bool explainer_has_types(struct explainer *explainer, const struct process *process);

/* At the moment of the snapshot, once the graph has its blocks but before it is read. */
struct explanation *explainer_begin(struct explainer *explainer, const struct process *process,
                                    struct graph *graph, enum heap_moment moment, const char *mark);

/* Takes both. With a NULL graph, only frees the explanation, which may be NULL too. */
void explainer_add(struct explainer *explainer, struct explanation *explanation,
                   struct graph *graph);

/* How many it has been given, and how many of them it has stored, which it does in order. */
int64_t explainer_count_added(const struct explainer *explainer);
int64_t explainer_count_stored(const struct explainer *explainer);

/* Stores what is ready; with `wait`, everything. */
void explainer_store(struct explainer *explainer, bool wait);

#endif
