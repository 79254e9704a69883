/* Follows the totals of groups of sites. */
#include "state/groups.h"

#include "state/groups.sql.h"

#include <string.h>

struct group {
    enum space space;
    enum group_kind kind;
    const char *name;
    int64_t count, bytes, peak_count, peak_bytes;
    int64_t births, most_births; /* in this frame, and in any */
    bool has_news;
};

struct group_set {
    struct groups *groups;
    GPtrArray *members;
};

struct groups {
    struct process *process;
    GHashTable *by_name, *sets;
    GPtrArray *with_births, *with_news;
};

static void set_free(void *data)
{
    struct group_set *set = data;
    g_ptr_array_unref(set->members);
    g_free(set);
}

struct groups *groups_new(struct process *process)
{
    struct groups *groups = g_new(struct groups, 1);
    *groups = (struct groups){
        .process = process,
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .sets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, set_free),
        .with_births = g_ptr_array_new(),
        .with_news = g_ptr_array_new(),
    };
    return groups;
}

void groups_free(struct groups *groups)
{
    g_hash_table_unref(groups->by_name);
    g_hash_table_unref(groups->sets);
    g_ptr_array_unref(groups->with_births);
    g_ptr_array_unref(groups->with_news);
    g_free(groups);
}

static void join(struct group_set *set, enum space space, enum group_kind kind, const char *name)
{
    if (!name)
        return;
    g_autofree char *key = g_strdup_printf("%d %d %s", space, kind, name);
    struct group *group = g_hash_table_lookup(set->groups->by_name, key);
    if (!group) {
        group = g_new(struct group, 1);
        *group = (struct group){
            .space = space, .kind = kind, .name = run_text(set->groups->process->run, name)};
        g_hash_table_insert(set->groups->by_name, g_steal_pointer(&key), group);
    }
    g_ptr_array_add(set->members, group);
}

struct group_set *groups_of(struct groups *groups, enum space space, const char *type,
                            const char *tag, const char *pool)
{
    bool is_heap = space == SPACE_HEAP;
    if (is_heap && !tag)
        return NULL;
    g_autofree char *key = g_strdup_printf("%d %p %p %p", space, type, tag, pool);
    struct group_set *set = g_hash_table_lookup(groups->sets, key);
    if (set)
        return set;
    set = g_new(struct group_set, 1);
    *set = (struct group_set){groups, g_ptr_array_new()};
    g_hash_table_insert(groups->sets, g_steal_pointer(&key), set);
    join(set, space, GROUP_ALL, is_heap ? NULL : "");
    join(set, space, GROUP_TYPE, type);
    join(set, space, GROUP_POOL, pool);
    join(set, space, GROUP_TAG, tag);
    for (const char *slash = tag; slash && (slash = strchr(slash, '/')); slash++) {
        g_autofree char *outer = g_strndup(tag, (size_t)(slash - tag));
        join(set, space, GROUP_TAG, outer);
    }
    return set;
}

static void raise_record(struct groups *groups, struct group *group, int64_t *record, int64_t value)
{
    if (value <= *record)
        return;
    *record = value;
    if (!group->has_news)
        g_ptr_array_add(groups->with_news, group);
    group->has_news = true;
}

void group_set_change(struct group_set *set, int64_t count, int64_t bytes)
{
    for (unsigned i = 0; i < set->members->len; i++) {
        struct group *group = set->members->pdata[i];
        /* Sizes come from the program, so their sum may wrap. */
        group->bytes = (int64_t)((uint64_t)group->bytes + (uint64_t)bytes);
        group->count += count;
        raise_record(set->groups, group, &group->peak_count, group->count);
        raise_record(set->groups, group, &group->peak_bytes, group->bytes);
        if (count > 0 && group->births == 0)
            g_ptr_array_add(set->groups->with_births, group);
        group->births += MAX(count, 0);
    }
}

void groups_end_frame(struct groups *groups, bool is_ordinary)
{
    for (unsigned i = 0; i < groups->with_births->len; i++) {
        struct group *group = groups->with_births->pdata[i];
        if (is_ordinary)
            raise_record(groups, group, &group->most_births, group->births);
        group->births = 0;
    }
    g_ptr_array_set_size(groups->with_births, 0);
}

void groups_store(struct groups *groups)
{
    for (unsigned i = 0; i < groups->with_news->len; i++) {
        struct group *group = groups->with_news->pdata[i];
        sql_put_group(groups->process->run->record, groups->process->id, group->space, group->kind,
                      group->name, group->peak_count, group->peak_bytes, group->most_births);
        group->has_news = false;
    }
    g_ptr_array_set_size(groups->with_news, 0);
}
