/* The search of a record's snapshots for the moment that a user asks about. */
#ifndef REPORT_OWNERS_INQUIRY_H
#define REPORT_OWNERS_INQUIRY_H

#include "analyses/owners/moments.h"
#include "analyses/owners/subject.h"

struct inquiry {
    struct context *context;
    const char *at; /* as typed, or NULL for the end */
    struct named_moment named;
    GArray *snapshots;     /* of the record, or of the chosen pid */
    GPtrArray *candidates; /* those that may be shown, the best first */

    struct heap_tree *heap; /* the one that is shown, or NULL */
    GPtrArray *groups;      /* of the subject in it, or NULL */
};

/* `pid` is 0 for any. Call inquiry_close after a failure too. */
bool inquiry_open(struct inquiry *inquiry, struct context *context, const char *at, int64_t pid,
                  GError **error);
void inquiry_close(struct inquiry *inquiry);

/* Loads the first candidate in which the subject is alive, or else has memory. False if none. */
bool inquiry_find(struct inquiry *inquiry, const struct subject *subject);

/* Loads the candidate that tells most about the whole heap. There must be one. */
void inquiry_take_main(struct inquiry *inquiry);

/* Adds the loaded snapshot as "at". To `notes` it adds why it is that one, and what it lacks. */
void inquiry_show(const struct inquiry *inquiry, struct viz_node *parent, struct viz_node *notes);

/* The names of the snapshots of the main process, for a message. The caller frees them. */
char *inquiry_snapshot_names(const struct inquiry *inquiry);

#endif
