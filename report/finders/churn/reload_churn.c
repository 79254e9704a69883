/* reload-churn: one finding for each line that reloads, with what would cure it. */
#include "analyses/waste/waste.h"
#include "finders/churn/cure.h"
#include "finders/list.h"

enum { MOST_REPLAYS = 50 };

/* The assets of one type that churn at one line. */
struct churn {
    struct share share;
    GPtrArray *members; /* struct reloading, worst first */
    GPtrArray *other_sites;
};

static void accuse(const struct history *history, const struct asset *asset,
                   struct culprits *loaders, struct culprits *releasers)
{
    for (const struct stay *stay = asset->first; stay; stay = stay->next) {
        if (!reload_is_quick(history, stay))
            continue;
        culprits_accuse(loaders, context_stack(history->context, stay->load_stack));
        culprits_accuse(releasers, context_stack(history->context, stay_end_stack(stay->previous)));
    }
}

/* The stacks of an asset's quick reloads, or of the releases before them. */
static GArray *shares_of(const struct history *history, const struct asset *asset, bool releases)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct share));
    for (const struct stay *stay = asset->first; stay; stay = stay->next) {
        if (!reload_is_quick(history, stay))
            continue;
        int64_t stack = releases ? stay_end_stack(stay->previous) : stay->load_stack;
        struct share share = {context_stack(history->context, stack), asset->type, asset->key,
                              .count = 1};
        g_array_append_val(shares, share);
    }
    shares_fold(shares, BY_COUNT);
    return shares;
}

static void join(GArray *churns, const struct history *history, struct culprits *loaders,
                 const struct reloading *member)
{
    g_autoptr(GArray) shares = shares_of(history, member->asset, false);
    struct share main = g_array_index(shares, struct share, 0);
    main.site = culprits_site(loaders, main.stack);
    struct churn *churn = NULL;
    EACH (struct churn, other, churns)
        if (other->share.site == main.site && other->share.type == main.type)
            churn = other;
    if (!churn) {
        main.count = 0;
        struct churn first = {main, g_ptr_array_new(), g_ptr_array_new()};
        churn = &g_array_index(g_array_append_val(churns, first), struct churn, churns->len - 1);
    }
    churn->share.count += member->quick;
    churn->share.bytes += member->wasted_bytes;
    g_ptr_array_add(churn->members, (void *)member);
    for (unsigned i = 1; i < shares->len; i++) {
        const struct viz_stack *other = g_array_index(shares, struct share, i).stack;
        g_ptr_array_add(churn->other_sites, (void *)culprits_site(loaders, other));
    }
}

static struct reloading sum_of(const struct churn *churn)
{
    struct reloading sum = {.shortest_gap = NEVER};
    EACH_POINTER (const struct reloading, member, churn->members) {
        sum.shortest_gap = MIN(sum.shortest_gap, member->shortest_gap);
        sum.longest_gap = MAX(sum.longest_gap, member->longest_gap);
        sum.wasted_ns += member->wasted_ns;
    }
    return sum;
}

static char *describe(const struct churn *churn, const struct reloading *sum)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s \"%s\"", churn->share.type, churn->share.key);
    if (churn->members->len > 1)
        g_string_append_printf(text, " and %s", VIZ_COUNTED(churn->members->len - 1, "others"));
    g_string_append_printf(text, " %s loaded again %s, ", churn->members->len > 1 ? "were" : "was",
                           VIZ_COUNTED(churn->share.count, "times"));
    if (sum->shortest_gap != sum->longest_gap)
        g_string_append_printf(text, "%s to ", VIZ_WORDS(viz_count(sum->shortest_gap)));
    if (sum->longest_gap)
        g_string_append_printf(text, "%s after an unload", VIZ_COUNTED(sum->longest_gap, "frames"));
    else
        g_string_append(text, "in the frame of an unload");
    if (churn->share.bytes)
        g_string_append_printf(text, "; that reloaded %s",
                               VIZ_WORDS(viz_bytes(churn->share.bytes)));
    return g_string_free(text, FALSE);
}

static void show_members(const struct churn *churn, struct viz_node *details)
{
    static const struct viz_column columns[] = {
        {"reloads", "reloads"}, {"bytes", "size"}, {"key", "asset"}, {0}};
    struct viz_node *table = evidence_table(details, "assets", columns, churn->members->len);
    for (unsigned i = 0; i < MIN(churn->members->len, EVIDENCE_ROWS); i++) {
        const struct reloading *member = churn->members->pdata[i];
        VIZ_ROW(table, viz_count(member->quick), viz_bytes(member->asset->bytes),
                viz_text(member->asset->key));
    }
}

static struct viz_node *show_cure(struct viz_node *details, const char *key, struct cure cure)
{
    struct viz_node *section = viz_section(details, key, NULL);
    viz_field(section, "saved_reloads", NULL, viz_count(cure.saved_reloads));
    viz_field(section, "saved_bytes", NULL, viz_bytes(cure.saved_bytes));
    viz_field(section, "added_peak_bytes", NULL, viz_bytes(cure.added_peak_bytes));
    return section;
}

static void append_effect(GString *text, struct cure cure)
{
    g_string_append_printf(
        text, " saves %s and adds %s to the peak.", VIZ_COUNTED(cure.saved_reloads, "reloads"),
        cure.added_peak_bytes ? VIZ_WORDS(viz_bytes(cure.added_peak_bytes)) : "nothing");
}

static char *suggest_cures(const struct history *history, const struct churn *churn, int64_t frames,
                           struct viz_node *details)
{
    g_autoptr(GPtrArray) of_type = g_ptr_array_new();
    g_autoptr(GPtrArray) pinned = g_ptr_array_new();
    EACH (struct asset, asset, history->assets)
        if (asset->type == churn->share.type)
            g_ptr_array_add(of_type, asset);
    EACH_POINTER (const struct reloading, member, churn->members)
        g_ptr_array_add(pinned, (void *)member->asset);
    struct cure linger = cure_replay(history, of_type, frames);
    struct cure pin = cure_replay(history, pinned, NEVER);

    viz_field(show_cure(details, "linger", linger), "frames", NULL, viz_count(frames));
    struct viz_node *keys = viz_list(show_cure(details, "pin", pin), "keys", NULL);
    EACH_POINTER (const struct asset, asset, pinned)
        viz_field(keys, NULL, NULL, viz_text(asset->key));

    GString *text = g_string_new(history->is_partial ? "By an estimate, keeping" : "Keeping");
    g_string_append_printf(text, " each %s %s longer", churn->share.type,
                           VIZ_COUNTED(frames, "frames"));
    append_effect(text, linger);
    g_string_append_printf(text, " Pinning %s", pinned->len > 1 ? "these assets" : "this one");
    append_effect(text, pin);
    return g_string_free(text, FALSE);
}

static void add_finding(const struct history *history, struct findings *findings,
                        const struct churn *churn, struct culprits *releasers, bool replays)
{
    struct finding *finding =
        findings_add_share(findings, KIND_RELOAD_CHURN, history, &churn->share);
    struct reloading sum = sum_of(churn);
    const struct reloading *worst = churn->members->pdata[0];
    g_autoptr(GArray) releases = shares_of(history, worst->asset, true);
    finding->release_site =
        culprits_site(releasers, g_array_index(releases, struct share, 0).stack);
    finding->message = describe(churn, &sum);
    g_ptr_array_extend(finding->explains, churn->other_sites, NULL, NULL);
    viz_field(finding->details, "shortest_gap_frames", NULL, viz_count(sum.shortest_gap));
    viz_field(finding->details, "longest_gap_frames", NULL, viz_count(sum.longest_gap));
    viz_field(finding->details, "wasted_ns", "time spent reloading",
              sum.wasted_ns ? viz_duration(sum.wasted_ns) : viz_null());
    show_members(churn, finding->details);
    if (replays) {
        finding->advice = suggest_cures(history, churn, sum.longest_gap + 1, finding->details);
    } else {
        viz_field(finding->details, "linger", NULL, viz_null());
        viz_field(finding->details, "pin", NULL, viz_null());
    }
}

void find_reload_churn(const struct history *history, struct findings *findings)
{
    g_autoptr(GArray) all = reloads_judge(history);
    unsigned count = 0;
    while (count < all->len && g_array_index(all, struct reloading, count).is_churn)
        count++;
    if (!g_array_set_size(all, count)->len)
        return;
    struct culprits *loaders = culprits_new(history->context);
    struct culprits *releasers = culprits_for_references(history->context);
    EACH (const struct reloading, member, all)
        accuse(history, member->asset, loaders, releasers);
    culprits_excuse_loads(loaders, history);
    EACH (const struct stay, stay, history->stays)
        culprits_excuse(releasers, context_stack(history->context, stay_end_stack(stay)));

    g_autoptr(GArray) churns = g_array_new(FALSE, FALSE, sizeof(struct churn));
    EACH (const struct reloading, member, all)
        join(churns, history, loaders, member);
    unsigned replays = 0;
    EACH (struct churn, churn, churns) {
        add_finding(history, findings, churn, releasers, replays++ < MOST_REPLAYS);
        g_ptr_array_unref(churn->members);
        g_ptr_array_unref(churn->other_sites);
    }
    culprits_free(loaders);
    culprits_free(releasers);
}
