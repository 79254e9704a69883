/* The part of a tree that the record gets. It refers to nothing but interned texts. */
#ifndef COLLECTOR_OWNERS_ROWS_H
#define COLLECTOR_OWNERS_ROWS_H

#include "owners/tree.h"

#include <record.h>

struct owner_rows {
    GArray *fields, *groups; /* struct branch: ids are 1 + the index, and sites are the record's */
    GArray *shares;          /* struct share, with those ids */
    uint64_t count, bytes, explained_bytes;
};

struct owner_rows owner_rows_choose(const struct tree *tree);
void owner_rows_store(const struct owner_rows *rows, struct record *record, int64_t snapshot);
void owner_rows_forget(struct record *record, int64_t snapshot); /* with the snapshot's own row */
void owner_rows_clear(struct owner_rows *rows);

#endif
