/* Which snapshot a command shows, and how it says so. */
#ifndef REPORT_OWNERS_MOMENTS_H
#define REPORT_OWNERS_MOMENTS_H

#include "analyses/owners/tree.h"
#include "core/marks.h"

/* Arrays of pointers into `snapshots` are the caller's. */

/* The end of each process that has snapshots, the process with the largest one first. */
GPtrArray *moments_at_ends(const GArray *snapshots);

/* Where to look for something: those ends, each followed by its other snapshots, latest first. */
GPtrArray *moments_to_search(const GArray *snapshots);

/* The end, or if teardown has left little of the program's own, the latest snapshot before that. */
const struct heap_snapshot *moment_of_note(struct context *context, const GArray *snapshots,
                                           uint32_t process);

/* The snapshot of a mark, or else the nearest in its process, of that name if possible; or NULL. */
const struct heap_snapshot *moment_near(const GArray *snapshots, const char *name,
                                        const struct mark *mark);

/* Whether it was taken at that very mark. */
bool moment_is_at(const struct heap_snapshot *snapshot, const struct mark *mark);

/* "menu#3", "exit, before its handlers", with the pid if the run has several processes. */
const char *moment_words(struct context *context, const struct heap_snapshot *snapshot);

/* Adds the snapshot's fields under `key`, and for people one line after `label`. */
void moment_show(struct context *context, const struct heap_snapshot *snapshot, const char *key,
                 const char *label, struct viz_node *parent);

/* Adds what a reader must know of a snapshot that lacks types or rows. */
void moment_show_lacks(const struct heap_tree *heap, struct viz_node *notes);

/* As context_debug_problem, for the program of which the snapshot was taken. */
const char *moment_debug_problem(const struct context *context,
                                 const struct heap_snapshot *snapshot);

#endif
