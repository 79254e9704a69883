/* Folds mistakes with the same kind and stacks into one row. */
#include "state/misuses.h"

#include "base/map.h"
#include "state/misuses.sql.h"

struct tally {
    struct misuse first; /* with the bytes of all */
    uint32_t id;
    uint64_t count;
    bool changed;
};

struct misuses {
    struct run *run;
    uint32_t process;
    GHashTable *tallies;
};

static guint hash_misuse(const void *key)
{
    const struct misuse *misuse = key;
    uint64_t stacks = hash_word(misuse->stack) ^ misuse->ended_stack;
    return (guint)(hash_word(hash_word(stacks) ^ misuse->origin_stack) >> 32);
}

static gboolean is_same_misuse(const void *left, const void *right)
{
    const struct misuse *a = left, *b = right;
    return a->stack == b->stack && a->ended_stack == b->ended_stack &&
           a->origin_stack == b->origin_stack && a->kind == b->kind;
}

struct misuses *misuses_new(struct run *run, uint32_t process)
{
    struct misuses *misuses = g_new(struct misuses, 1);
    *misuses = (struct misuses){run, process,
                                g_hash_table_new_full(hash_misuse, is_same_misuse, g_free, NULL)};
    return misuses;
}

void misuses_free(struct misuses *misuses)
{
    g_hash_table_destroy(misuses->tallies);
    g_free(misuses);
}

void misuses_add(struct misuses *misuses, const struct misuse *misuse)
{
    struct tally *tally = g_hash_table_lookup(misuses->tallies, misuse);
    if (tally) {
        tally->first.bytes += misuse->bytes;
    } else {
        tally = g_new(struct tally, 1);
        *tally = (struct tally){.first = *misuse, .id = ++misuses->run->last.misuse};
        g_hash_table_add(misuses->tallies, tally);
    }
    tally->count++;
    tally->changed = true;
}

static void store_tally(void *key, G_GNUC_UNUSED void *value, void *context)
{
    struct tally *tally = key;
    struct misuses *misuses = context;
    if (!tally->changed)
        return;
    const struct misuse *misuse = &tally->first;
    struct stacks *stacks = misuses->run->stacks;
    sql_put_misuse(misuses->run->record, tally->id, misuses->process, misuse->kind, misuse->type,
                   misuse->key, stacks_keep(stacks, misuse->stack),
                   stacks_keep(stacks, misuse->ended_stack),
                   stacks_keep(stacks, misuse->origin_stack), tally->count, misuse->bytes);
    tally->changed = false;
}

void misuses_store(struct misuses *misuses)
{
    g_hash_table_foreach(misuses->tallies, store_tally, misuses);
}
