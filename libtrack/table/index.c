/* The hash index: chains, in buckets that double as it fills. */
#include "table/index.h"

#include "table/cells.h"

#include <string.h>

enum { FIRST_BUCKET_COUNT = 512, MOST_WITHOUT_BUCKETS = 4 };

static struct entry **bucket_of(struct index *index, uint64_t hash)
{
    return index->buckets ? &index->buckets[hash & (index->bucket_count - 1)] : &index->only_bucket;
}

static void insert(struct index *index, struct entry *entry)
{
    struct entry **bucket = bucket_of(index, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
}

static void insert_chain(struct index *index, struct entry *chain)
{
    for (struct entry *next; chain; chain = next) {
        next = chain->next;
        insert(index, chain);
    }
}

static void grow(struct index *index)
{
    struct index larger = {
        .bucket_count = index->buckets ? index->bucket_count * 2 : FIRST_BUCKET_COUNT,
        .entry_count = index->entry_count,
    };
    larger.buckets = trk_pages_map(larger.bucket_count * sizeof *larger.buckets);
    if (!larger.buckets)
        return;
    insert_chain(&larger, index->only_bucket);
    for (size_t i = 0; index->buckets && i < index->bucket_count; i++)
        insert_chain(&larger, index->buckets[i]);
    trk_index_free(index);
    *index = larger;
}

struct entry *trk_index_find(struct index *index, uint64_t hash, const char *key)
{
    struct entry *entry = *bucket_of(index, hash);
    while (entry && (entry->hash != hash || (key && strcmp(entry->key, key) != 0)))
        entry = entry->next;
    return entry;
}

void trk_index_add(struct index *index, struct entry *entry)
{
    if (++index->entry_count > index->bucket_count + MOST_WITHOUT_BUCKETS)
        grow(index);
    insert(index, entry);
}

void trk_index_remove(struct index *index, struct entry *entry)
{
    struct entry **place = bucket_of(index, entry->hash);
    while (*place != entry)
        place = &(*place)->next;
    *place = entry->next;
    index->entry_count--;
}

void trk_index_free(struct index *index)
{
    if (index->buckets)
        trk_pages_unmap(index->buckets, index->bucket_count * sizeof *index->buckets);
}
