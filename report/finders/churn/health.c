/* load-health: one finding for each ailment of each line that requests loads. */
#include "analyses/waste/waste.h"
#include "core/site.h"
#include "finders/churn/ailments.h"
#include "finders/list.h"

static const struct {
    const char *name, *advice;
} ailment_table[AILMENT_LIMIT] = {
    [AILMENT_FAILED] = {"failed", "Check the key and the file; a failure that is expected can be "
                                  "suppressed by its key."},
    [AILMENT_STUCK] = {"stuck",
                       "Every path of the loader must end the load, as ready or as failed."},
    [AILMENT_EARLY] = {"before-dependency",
                       "Make it wait for what it needs; in a handle table, with track_depend."},
    [AILMENT_IN_TEARDOWN] = {"in-teardown", "Refuse requests once the teardown has begun."},
    [AILMENT_UNUSED_PREFETCH] = {"unused-prefetch",
                                 "Drop the prefetch, or start it when the need is more likely."},
    [AILMENT_IDLE] = {"idle", "Unload what is idle, as track_table_collect does each frame, or pin "
                              "what is meant to stay."},
    [AILMENT_UNREFERENCED] = {"idle", "Unload it, or call track_keep if it is cached on purpose."},
};

/* Diagnoses of one ailment at one line. */
struct case_group {
    struct share share;
    GPtrArray *cases;
};

static void append_trouble(GString *text, const struct history *history,
                           const struct diagnosis *found)
{

    const struct stay *stay = found->stay;

    switch (found->ailment) {
    case AILMENT_FAILED:
        g_string_append_printf(text, "failed to load%s%s", *stay->failure ? ": " : "",
                               stay->failure);
        break;
    case AILMENT_STUCK:
        g_string_append_printf(
            text, "was still %s after %s and %s",
            state_is_loading(stay->state) ? state_name(stay->state) : "loading",
            VIZ_COUNTED(stay_frames_since(history, stay, stay->loaded.frame), "frames"),
            VIZ_WORDS(viz_duration(stay_loading_ns(history, stay))));
        break;
    case AILMENT_EARLY:
        g_string_append_printf(text, "was ready before %s \"%s\", which it needs",
                               found->other->asset->type, found->other->asset->key);
        break;
    case AILMENT_IN_TEARDOWN:
        g_string_append(text, "began to load during a teardown");
        break;
    case AILMENT_UNUSED_PREFETCH:
        g_string_append(text, "was prefetched and never used");
        break;
    default:
        g_string_append_printf(text, "had no reference for the last %s, but stayed in memory",
                               VIZ_COUNTED(stay_idle_frames(history, stay), "frames"));
    }
}

/* A guess that is mostly right is what prefetching is for. */
static bool is_mostly_unused(const struct history *history, const struct case_group *group)
{
    int64_t used = 0;
    EACH (const struct stay, stay, history->stays)
        used += stay->prefetched && stay->first_use_ns != NEVER &&
                stack_has(context_stack(history->context, stay->load_stack), group->share.site);
    return (double)group->share.count >
           (double)(used + group->share.count) *
               context_threshold(history->context, THRESHOLD_HEALTH_MAX_UNUSED_SHARE);
}

static void show_cases(const struct case_group *group, struct viz_node *details)
{
    static const struct viz_column columns[] = {
        {"key", "asset"}, {"bytes", "size"}, {"frame", "requested in frame"}, {0}};
    struct viz_node *table = evidence_table(details, "assets", columns, group->cases->len);
    for (unsigned i = 0; i < MIN(group->cases->len, EVIDENCE_ROWS); i++) {
        const struct stay *stay = ((const struct diagnosis *)group->cases->pdata[i])->stay;
        VIZ_ROW(table, viz_text(stay->asset->key), viz_bytes(stay->bytes),
                viz_id(stay->loaded.frame));
    }
}

static void add_finding(const struct history *history, struct findings *findings,
                        const struct case_group *group)
{
    const struct diagnosis *first = group->cases->pdata[0];
    struct finding *finding =
        findings_add_share(findings, KIND_LOAD_HEALTH, history, &group->share);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s \"%s\" ", group->share.type, group->share.key);
    append_trouble(text, history, first);
    if (group->share.count > 1)
        g_string_append_printf(text, " (%s like this)", VIZ_COUNTED(group->share.count, "loads"));
    finding->message = g_string_free(text, FALSE);
    finding->advice = g_strdup(ailment_table[first->ailment].advice);
    if (first->ailment == AILMENT_UNREFERENCED ||
        (first->ailment == AILMENT_UNUSED_PREFETCH && !is_mostly_unused(history, group)))
        finding->severity = VIZ_SEVERITY_NOTE;
    if (first->ailment >= AILMENT_IDLE)
        finding->release_site =
            site_of(context_stack(history->context, first->stay->release_stack));
    viz_field(finding->details, "problem", NULL, viz_text(ailment_table[first->ailment].name));

    show_cases(group, finding->details);
}

static void add_case(GArray *groups, const struct history *history, struct culprits *culprits,
                     const struct diagnosis *found)
{
    const struct stay *stay = found->stay;
    const struct viz_stack *stack = context_stack(history->context, stay->load_stack);
    const struct viz_frame *site = culprits_site(culprits, stack);
    struct case_group *group = NULL;
    EACH (struct case_group, other, groups)
        group = other->share.site == site ? other : group;
    if (!group) {
        struct case_group first = {{stack, stay->asset->type, stay->asset->key, .site = site},
                                   g_ptr_array_new()};
        group =
            &g_array_index(g_array_append_val(groups, first), struct case_group, groups->len - 1);
    }
    group->share.count++;
    group->share.bytes += stay->bytes;
    g_ptr_array_add(group->cases, (void *)found);

    /* The totals know of failures whose stays were not kept. */
    if (found->ailment == AILMENT_FAILED && !stay->next &&
        stay->asset->stays < stay->asset->loads) {
        group->share.count += stay->asset->failures;
        for (; stay; stay = stay->previous)
            group->share.count -= stay->failure != NULL;
    }
}

/* A prefetch also costs what was loaded for it, and was never used either. Parents come first. */
static void add_unused_parts(const struct history *history, GArray *groups)
{
    g_autoptr(GHashTable) shares = g_hash_table_new(NULL, NULL);
    EACH (struct case_group, group, groups)
        EACH_POINTER (const struct diagnosis, found, group->cases)
            g_hash_table_insert(shares, (void *)found->stay, &group->share);
    EACH (struct stay, stay, history->stays) {
        struct share *share = g_hash_table_lookup(shares, history_stay(history, stay->parent));
        if (share && stay->first_use_ns == NEVER && !g_hash_table_contains(shares, stay)) {
            g_hash_table_insert(shares, stay, share);
            share->bytes += stay->bytes;
        }
    }
}

static void add_ailment(const struct history *history, struct findings *findings,
                        const GArray *diagnoses, enum ailment ailment)
{
    struct culprits *culprits = culprits_new(history->context);
    bool any = false;
    EACH (const struct diagnosis, found, diagnoses) {
        if (found->ailment == ailment)
            culprits_accuse(culprits, context_stack(history->context, found->stay->load_stack));
        any |= found->ailment == ailment;
    }
    if (any)
        culprits_excuse_loads(culprits, history);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct case_group));
    EACH (const struct diagnosis, found, diagnoses)
        if (found->ailment == ailment)
            add_case(groups, history, culprits, found);
    if (ailment == AILMENT_UNUSED_PREFETCH && any)
        add_unused_parts(history, groups);
    EACH (struct case_group, group, groups) {
        add_finding(history, findings, group);
        g_ptr_array_unref(group->cases);
    }
    culprits_free(culprits);
}

void find_load_trouble(const struct history *history, struct findings *findings)
{
    /* The event that ended a load, or used it, may be among those that were lost. */
    bool is_damaged = context_process(history->context, history->process)->damaged;
    g_autoptr(GArray) diagnoses = ailments_diagnose(history);
    for (enum ailment ailment = AILMENT_FAILED; ailment < AILMENT_LIMIT; ailment++)
        if (diagnoses->len && (!is_damaged || ailment == AILMENT_FAILED))
            add_ailment(history, findings, diagnoses, ailment);
}
