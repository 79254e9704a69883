/* A process's life in the record: its row, its snapshots and its ending. */
#ifndef COLLECTOR_LIFECYCLE_H
#define COLLECTOR_LIFECYCLE_H

#include "state/process.h"

/* `parent` may be NULL. */
struct process *process_new(struct run *run, struct identity *identity,
                            const struct identity *parent, bool forked, int64_t time_ns);

/* What an attached process had before. `count` may be ABSENT; see schema/2_attach.sql. */
void process_note_older(struct process *process, int64_t count, int64_t bytes);

/* No more of its events will come. Calling it again does nothing. */
void process_end(struct process *process);

/* Ends it, takes the last snapshot and frees it. */
void process_finish(struct process *process);

/* Fills in the snapshot's id. Its time is moved up to the process's own. */
void process_snapshot(struct process *process, struct snapshot snapshot);

void process_lose_events(struct process *process);

/* Notes a wait status, which may come after the process is finished. */
void process_reaped(struct run *run, struct identity *identity, int wait_status);

#endif
