/* Writes that have yet to reach SQLite. A second thread runs them, so that no ring has to wait. */
#ifndef RECORD_BACKLOG_H
#define RECORD_BACKLOG_H

#include "store/database.h"

struct backlog *backlog_new(struct record *record);

/* Drops what has not been handed over. */
void backlog_free(struct backlog *backlog);

/* Waits only if the thread is far behind. */
void backlog_add(struct backlog *backlog, const struct statement *statement,
                 const union statement_value *arguments);

/* How many writes were ever added. */
int64_t backlog_count(const struct backlog *backlog);

/* Has the thread start on what was added. */
void backlog_hand_over(struct backlog *backlog);

/* Returns once all has run. The connection is then the caller's until the next addition. */
void backlog_catch_up(struct backlog *backlog);

#endif
