/* The table `object`, with each object's references packed into its row. */
#ifndef COLLECTOR_OBJECT_ROWS_H
#define COLLECTOR_OBJECT_ROWS_H

#include "objects/model.h"

struct held {
    int64_t field[HELD_FIELDS];
};

struct held held_of(const struct objects *objects, const struct reference *reference);

/* Folds like entries, reordering them, and packs the result. */
const char *held_pack(struct held *entries, size_t count, GString *list);

struct object_rows *object_rows_new(void);
void object_rows_free(struct object_rows *rows);

void object_row_write(struct objects *objects, struct object *object);
void object_row_delete(struct objects *objects, struct object *object);

/* Writes up to `most` of the objects that changed, those that waited longest first. */
void object_rows_store(struct objects *objects, size_t most);

#endif
