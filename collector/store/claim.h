/* The right to write one output file, held from before the program starts until the record ends. */
#ifndef COLLECTOR_CLAIM_H
#define COLLECTOR_CLAIM_H

#include <glib.h>
#include <stdbool.h>

struct claim {
    char *target; /* absolute, with links followed */
    char *draft;  /* NULL once it has replaced the target */
    int target_file, draft_file;
    bool made_target; /* an empty file that only carries the lock */
};

/* Fails if the file is not a record, is being written by another run, or cannot be written. */
struct claim *claim_take(const char *path, GError **error);
bool claim_replace_target(struct claim *claim, GError **error);

/* Leaves an older record as it was, unless the draft has replaced it. */
void claim_release(struct claim *claim);

bool claim_is_held(int file);

#endif
