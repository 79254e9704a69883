/* A hash index whose entries lie inside their items. All zero is an empty one. */
#ifndef TABLE_INDEX_H
#define TABLE_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct entry {
    struct entry *next;
    uint64_t hash;
    const char *key; /* NULL in an index of addresses, where the hash is one to one */
};

struct index {
    struct entry **buckets;
    size_t bucket_count, entry_count;
    struct entry *only_bucket; /* serves until there are buckets, so adding never fails */
};

struct entry *trk_index_find(struct index *index, uint64_t hash, const char *key);
void trk_index_add(struct index *index, struct entry *entry);
void trk_index_remove(struct index *index, struct entry *entry);
void trk_index_free(struct index *index);

#endif
