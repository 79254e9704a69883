/* acquire-storm: one asset taken many times in a frame, or held an outlandish number of times. */
#include "analyses/waste/waste.h"
#include "finders/churn/storms.sql.h"
#include "finders/list.h"

struct rate {
    const struct asset *asset;
    const struct viz_stack *stack;
    const struct viz_frame *site;
    int64_t most; /* 0 unless the takes came back at once, kept coming, or were very many */
    int64_t frame;
    int64_t busy_frames, takes;
};

static struct rate read_rate(const struct history *history, const struct rates_row *row)
{
    struct rate rate = {history_asset(history, row->asset),
                        context_stack(history->context, row->stack),
                        .busy_frames = row->busy_frames, .takes = row->takes};
    double long_run = context_threshold(history->context, THRESHOLD_STORM_MIN_FRAMES);
    /* A scene that is built before the old one goes gives takes back at once too, but seldom. */
    bool is_repeated = row->run_frames > 1;
    enum phase phase = frame_phase(history->frames, row->brief_frame);
    if (is_repeated || phase == PHASE_PLAY || phase == PHASE_START_UP) {
        rate.most = row->brief_most;
        rate.frame = row->brief_frame;
    }
    if ((double)row->run_frames >= long_run && row->run_most > rate.most) {
        rate.most = row->run_most;
        rate.frame = row->run_frame;
    }
    if (!rate.most &&
        (double)row->most >= context_threshold(history->context, THRESHOLD_STORM_MIN_KEPT_TAKES) &&
        frame_phase(history->frames, row->most_frame) == PHASE_PLAY) {
        rate.most = row->most;
        rate.frame = row->most_frame;
    }
    return rate;
}

/* The rate of the same asset and frame at the same site, or without a site, the same stack. */
static struct rate *find_like(GArray *rates, const struct rate *rate)
{
    enum { MOST_STACKS = 256 };
    for (unsigned back = 1; back <= MIN(rates->len, MOST_STACKS); back++) {
        struct rate *other = &g_array_index(rates, struct rate, rates->len - back);
        if (other->asset != rate->asset)
            break;
        if (other->frame == rate->frame &&
            (rate->site ? other->site == rate->site : stack_equal(other->stack, rate->stack)))
            return other;
    }
    return NULL;
}

static void add_rate(GArray *rates, const struct rate *rate)
{
    struct rate *like = find_like(rates, rate);
    if (like) {
        like->most += rate->most;
        like->takes += rate->takes;
    } else {
        g_array_append_vals(rates, rate, 1);
    }
}

static GArray *load_rates(const struct history *history)
{
    GArray *rates = g_array_new(FALSE, FALSE, sizeof(struct rate));
    EACH_ROW (row, sql_rates(history->context->record, history->first_asset, history->last_asset)) {
        struct rate rate = read_rate(history, row);
        if (rate.asset)
            add_rate(rates, &rate);
    }
    return rates;
}

static int by_site_then_worst(const void *left, const void *right)
{
    const struct rate *a = left, *b = right;
    return ORDER((uintptr_t)a->site, (uintptr_t)b->site) ?: ORDER(b->most, a->most);
}

static void add_storm(const struct history *history, struct findings *findings,
                      const struct rate *rates, unsigned count)
{
    static const struct viz_column columns[] = {
        {"takes", "in one frame"}, {"frame", "frame"}, {"key", "asset"}, {0}};
    const struct asset *asset = rates->asset;
    struct share share = {rates->stack, asset->type, asset->key, .count = rates->most,
                          .site = rates->site};
    struct finding *finding = findings_add_share(findings, KIND_ACQUIRE_STORM, history, &share);
    struct viz_node *table = evidence_table(finding->details, "assets", columns, count);
    int64_t total = 0;
    for (unsigned i = 0; i < count; i++) {
        total += rates[i].frame == rates->frame ? rates[i].most : 0;
        if (i < EVIDENCE_ROWS)
            VIZ_ROW(table, viz_count(rates[i].most), viz_id(rates[i].frame),
                    viz_text(rates[i].asset->key));
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s \"%s\" was taken here %s in one frame", asset->type, asset->key,
                    VIZ_COUNTED(rates->most, "times"));
    if (total > rates->most)
        g_string_append_printf(text, "; the line made %s in that frame, where %u would do",
                               VIZ_COUNTED(total, "such takes"), count);
    finding->message = g_string_free(text, FALSE);
    finding->advice = g_strdup("Take it once, outside the loop, and keep the reference.");
    viz_field(finding->details, "frame", "frame", viz_id(rates->frame));
    viz_field(finding->details, "takes_in_frame", NULL, viz_count(total));
    viz_field(finding->details, "busy_frames", "busy frames", viz_count(rates->busy_frames));
    waste_fold(findings, finding, KIND_BIT(KIND_RELOAD_CHURN));
}

static void add_storms(const struct history *history, struct findings *findings,
                       const GArray *rates)
{
    double least = MAX(context_threshold(history->context, THRESHOLD_STORM_MIN_TAKES), 1);
    struct culprits *culprits = culprits_for_references(history->context);
    EACH (const struct rate, rate, rates)
        if ((double)rate->most >= least)
            culprits_accuse(culprits, rate->stack);
    EACH (const struct rate, rate, rates)
        culprits_excuse(culprits, rate->stack);
    g_autoptr(GArray) storms = g_array_new(FALSE, FALSE, sizeof(struct rate));
    g_autoptr(GHashTable) sites = g_hash_table_new(stack_hash, stack_equal);
    EACH (const struct rate, rate, rates)
        if ((double)rate->most >= least)
            g_hash_table_insert(sites, (void *)rate->stack,
                                (void *)culprits_site(culprits, rate->stack));
    EACH (const struct rate, rate, rates) {
        struct rate storm = *rate;
        if (rate->most &&
            g_hash_table_lookup_extended(sites, rate->stack, NULL, (void **)&storm.site))
            add_rate(storms, &storm);
    }
    g_array_sort(storms, by_site_then_worst);
    for (unsigned first = 0, end = 0; first < storms->len; first = end) {
        const struct rate *worst = &g_array_index(storms, struct rate, first);
        while (end < storms->len && g_array_index(storms, struct rate, end).site == worst->site)
            end++;
        add_storm(history, findings, worst, end - first);
    }
    culprits_free(culprits);
}

static void add_crowded(const struct history *history, struct findings *findings,
                        const GArray *rates, const struct rate *busiest)
{
    struct culprits *culprits = culprits_for_references(history->context);
    culprits_accuse(culprits, busiest->stack);
    EACH (const struct rate, rate, rates)
        culprits_excuse(culprits, rate->stack);
    const struct asset *asset = busiest->asset;
    struct share share = {busiest->stack, asset->type, asset->key, .count = asset->most_references,
                          .site = culprits_site(culprits, busiest->stack)};
    struct finding *finding = findings_add_share(findings, KIND_ACQUIRE_STORM, history, &share);
    finding->severity = VIZ_SEVERITY_NOTE;
    finding->unit = "references";
    finding->message =
        g_strdup_printf("%s \"%s\" had %s at once; this line took it most often", asset->type,
                        asset->key, VIZ_COUNTED(share.count, "references"));
    finding->advice =
        g_strdup("Unless it really has that many users, a release is missing or late.");
    viz_list(finding->details, "assets", NULL);
    viz_field(finding->details, "frame", NULL, viz_null());
    viz_field(finding->details, "takes_in_frame", NULL, viz_null());
    viz_field(finding->details, "busy_frames", NULL, viz_null());
    waste_fold_into_leak(findings, finding, false);
    culprits_free(culprits);
}

static void add_all_crowded(const struct history *history, struct findings *findings,
                            const GArray *rates)
{
    double least = context_threshold(history->context, THRESHOLD_STORM_MAX_REFERENCES);
    unsigned added = 0;
    for (unsigned i = 0; i < rates->len && added < EVIDENCE_ROWS;) {
        const struct rate *busiest = &g_array_index(rates, struct rate, i);
        for (; i < rates->len && g_array_index(rates, struct rate, i).asset == busiest->asset; i++)
            if (g_array_index(rates, struct rate, i).takes > busiest->takes)
                busiest = &g_array_index(rates, struct rate, i);
        if ((double)busiest->asset->most_references > least) {
            add_crowded(history, findings, rates, busiest);
            added++;
        }
    }
}

/* Saves loading the stacks of every take. */
static bool is_quiet(const struct history *history)
{
    EACH (const struct asset, asset, history->assets)
        if ((double)asset->most_references >
            context_threshold(history->context, THRESHOLD_STORM_MAX_REFERENCES))
            return false;
    return !sql_any_busy(history->context->record, history->first_asset, history->last_asset);
}

void find_storms(const struct history *history, struct findings *findings)
{
    if (is_quiet(history))
        return;
    g_autoptr(GArray) rates = load_rates(history);
    add_storms(history, findings, rates);
    add_all_crowded(history, findings, rates);
}
