/* Brings the recorder into a running process, and leaves that process as it was found. */
#ifndef COLLECTOR_ATTACH_H
#define COLLECTOR_ATTACH_H

#include "attach/visit.h"
#include "state/run.h"

struct attachment;

/* `errand` has all but `what` and `patience_us`. NULL if the process is refused. */
struct attachment *attachment_begin(struct run *run, struct errand errand, GError **error);

/* Notes that its children are not recorded, and gives those words. NULL if it has none. */
char *attachment_note_children(struct attachment *attachment);

/* False once the process has ended, or runs another program. */
bool attachment_is_there(struct attachment *attachment);

bool attachment_runs_other_program(const struct attachment *attachment);

/*
 * Has one of its threads ask for a scan. That thread can make a copy of the process, which then
 * need not stand still while it is read. False if that is not worth it, or did not work.
 */
bool attachment_ask_for_scan(struct attachment *attachment);

/* Takes the hooks out, and frees it. */
void attachment_end(struct attachment *attachment);

#endif
