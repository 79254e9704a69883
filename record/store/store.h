/* Writing a record. Writers also read it, through record.h, but write nothing in mid-query. */
#ifndef RECORD_STORE_H
#define RECORD_STORE_H

#include <statement.h>

/* A new, empty record in a draft file beside `path`. NULL as the path keeps it in memory. */
struct record *store_create(const char *path, GError **error);

/* The same for TRACK_OUTPUT; see series.h. The record may be given another path. */
struct provenance;
struct record *store_create_in_series(const char *path, const struct provenance *provenance,
                                      GError **error);
const char *store_path(const struct record *record);

/* Lets a second thread run the queued statements. `start` may give NULL if none can be had. */
void store_use_thread(struct record *record,
                      GThread *(*start)(const char *name, GThreadFunc work, void *argument));

/* Gives the draft its real name, replacing an older record. Until then, closing removes it. */
bool store_publish(struct record *record, GError **error);

/* After store_publish: lets the older record go, or puts it back and gives up the new one. */
void store_settle(struct record *record);
void store_withdraw(struct record *record);

/* What the generated functions of writes call: queues a statement for the open transaction. */
void store_queue(struct record *record, const struct statement *statement,
                 const union statement_value *arguments);

int64_t store_count_writes(const struct record *record);

/* Makes what was written visible to readers. False once anything has failed; see record_check. */
bool store_commit(struct record *record);

/* The same without waiting for it. */
void store_commit_soon(struct record *record);

/* Commits and leaves one plain file. */
bool store_finish(struct record *record, GError **error);

/* If the run at `path` has ended and only its collector is still at work, waits for that. */
void store_await_ended_run(const char *path);

/* Makes one plain file of what a dead collector left. */
void store_salvage(const char *path);

#endif
