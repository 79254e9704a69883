/* Sums the time in each state by type, and the unforeseen loads by asset. */
#include "commands/churn/waits.h"

#include "core/site.h"

struct time_in_state {
    int64_t loads, total, longest;
    const char *slowest;
};

static void show_states_of(const char *type, const struct time_in_state *times,
                           struct viz_node *table)
{
    for (enum load_state state = 0; state < LOAD_STATES; state++)
        if (times[state].loads)
            VIZ_ROW(table, viz_text(type), viz_text(state_name(state)),
                    viz_count(times[state].loads), viz_duration(times[state].total),
                    viz_duration(times[state].total / times[state].loads),
                    viz_duration(times[state].longest), viz_text(times[state].slowest));
}

void waits_show_states(const struct history *history, struct viz_node *section)
{
    static const struct viz_column columns[] = {{"type", "type"},      {"state", "state"},
                                                {"loads", "loads"},    {"total_ns", "total"},
                                                {"mean_ns", "mean"},   {"longest_ns", "longest"},
                                                {"longest_key", "by"}, {0}};
    g_autoptr(GHashTable) by_type = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) types = g_ptr_array_new();
    EACH (const struct stay, stay, history->stays) {
        void *type = (void *)stay->asset->type;
        struct time_in_state *times = g_hash_table_lookup(by_type, type);
        if (!times) {
            g_hash_table_insert(by_type, type, times = g_new0(struct time_in_state, LOAD_STATES));
            g_ptr_array_add(types, type);
        }
        for (enum load_state state = 0; state < LOAD_STATES; state++) {
            int64_t ns =
                state == STATE_READY && stay->ready_ns == NEVER ? 0 : stay->ns_in_state[state];
            times[state].loads += ns > 0;
            times[state].total += ns;
            times[state].slowest =
                ns > times[state].longest ? stay->asset->key : times[state].slowest;
            times[state].longest = MAX(times[state].longest, ns);
        }
    }
    struct viz_node *table = viz_table(section, "states", "Time in each state", columns);
    for (unsigned i = 0; i < types->len; i++)
        show_states_of(types->pdata[i], g_hash_table_lookup(by_type, types->pdata[i]), table);
}

struct miss {
    const struct stay *first;
    int64_t loads, waited_ns;
};

static int longest_wait_first(const void *left, const void *right)
{
    const struct miss *a = left, *b = right;
    return ORDER(b->waited_ns, a->waited_ns)
               ?: ORDER(b->first->bytes * b->loads, a->first->bytes * a->loads);
}

static bool was_missed(const struct history *history, const struct stay *stay)
{
    if (stay->is_ahead)
        return stay->first_use_ns < stay->ready_ns;
    return !stay->failure && frame_phase(history->frames, stay->loaded.frame) == PHASE_PLAY &&
           !asset_has_instances(history, stay->asset);
}

void waits_show_misses(const struct waste_page *page, const struct history *history,
                       struct viz_node *section)
{
    static const struct viz_column columns[] = {{"loads", "loads"},       {"waited_ns", "waited"},
                                                {"bytes", "size"},        {"frame", "first in"},
                                                {"type", NULL},           {"key", "asset"},
                                                {"site", "requested at"}, {0}};
    g_autoptr(GArray) misses = g_array_new(FALSE, TRUE, sizeof(struct miss));
    g_array_set_size(misses, history->assets->len);
    EACH (struct stay, stay, history->stays) {
        if (!was_missed(history, stay))
            continue;
        struct miss *miss = &g_array_index(
            misses, struct miss, stay->asset - &g_array_index(history->assets, struct asset, 0));
        miss->first = miss->first ?: stay;
        miss->loads++;
        for (enum load_state state = STATE_QUEUED; state_is_loading(state); state++)
            miss->waited_ns += stay->ns_in_state[state];
    }
    for (unsigned i = misses->len; i-- > 0;)
        if (!g_array_index(misses, struct miss, i).loads)
            g_array_remove_index_fast(misses, i);
    g_array_sort(misses, longest_wait_first);
    struct viz_node *table = viz_table(section, "missed_prefetches",
                                       "Loaded during play, with no prefetch in time", columns);
    for (unsigned i = 0; i < MIN(misses->len, page->limit); i++) {
        const struct miss *miss = &g_array_index(misses, struct miss, i);
        const struct stay *stay = miss->first;
        VIZ_ROW(table, viz_count(miss->loads),
                miss->waited_ns ? viz_duration(miss->waited_ns) : viz_null(),
                viz_bytes(stay->bytes), viz_id(stay->loaded.frame), viz_text(stay->asset->type),
                viz_text(stay->asset->key),
                viz_frame(site_of(context_stack(history->context, stay->load_stack))));
    }
    limit_show_omitted(section, "missed_prefetches", misses->len, page->limit);
}
