/* Statements and copies of their arguments, kept to be run later and perhaps on another thread. */
#ifndef RECORD_BATCH_H
#define RECORD_BATCH_H

#include "store/database.h"

struct batch;

struct batch *batch_new(void);
void batch_free(struct batch *batch);

/* The batch must not be full. */
void batch_add(struct batch *batch, const struct statement *statement,
               const union statement_value *arguments);
bool batch_is_full(const struct batch *batch);

/* What batch_run remembers about each statement from one batch to the next. */
GHashTable *batch_statements_new(void);

/* Runs the statements inside a transaction, which stays open, and empties the batch. */
void batch_run(struct batch *batch, struct record *record, GHashTable *statements);

#endif
