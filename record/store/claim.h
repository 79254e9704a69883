/* The right to write one output file, held from before the program starts until the record ends. */
#ifndef RECORD_CLAIM_H
#define RECORD_CLAIM_H

#include <glib.h>
#include <stdbool.h>

enum { CLAIM_BUSY = 1 }; /* the code of the error if another run holds the file */

struct claim {
    char *target; /* absolute, with links followed */
    char *draft;  /* NULL once it has replaced the target */
    char *older;  /* what the draft replaced, while that can be undone */
    int target_file, draft_file;
    bool made_target;    /* an empty file that only carries the lock */
    struct claim *shelf; /* if set, the older record is moved to its target instead of removed */
};

/* Fails if the file is not a record, is being written by another run, or cannot be written. */
struct claim *claim_take(const char *path, GError **error);

/* The draft takes the target's name and mode. Then claim_settle or claim_undo decides. */
bool claim_replace_target(struct claim *claim, GError **error);
void claim_settle(struct claim *claim);
void claim_undo(struct claim *claim);

/* Leaves an older record as it was, unless the draft has replaced it. */
void claim_release(struct claim *claim);

bool claim_is_held(int file);

#endif
