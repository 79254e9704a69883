/* Turns stairs into findings, and hands them to earlier findings of the same cause. */
#include "findings/finders.h"

#include "core/site.h"
#include "stairs/stairs.h"

/* Looking for holders reads whole tables. */
enum { MOST_WITH_HOLDERS = 20 };

/* The same few things get larger. */
static bool is_swelling(const struct staircase *staircase)
{
    return staircase->is_turnover && staircase->gained.count * 2 < staircase->steps;
}

static char *message_by_marks(const struct stair *stair)
{
    const struct staircase *staircase = stair->staircase;
    const struct timeline *timeline = stair->timeline;
    const char *about = staircase->verdict.shape == STEPS_EQUAL ? "" : "about ";
    struct viz_words bytes = viz_words(viz_bytes(stair_bytes_pace(stair)));
    GString *text = g_string_new(NULL);
    if (is_swelling(staircase)) {
        g_autofree char *what = stair_amount_words(stair, (double)staircase->kept.count);
        g_string_printf(text, "%s %s by %s%s in each", what,
                        staircase->kept.count == 1 ? "grows" : "grow", about, bytes.text);
    } else {
        g_autofree char *what =
            stair_amount_words(stair, stair_pace(stair, staircase->gained.count));
        g_string_printf(text, amount_size(staircase->gained) > 0 ? "%s%s (%s)" : "%s%s%.0s", about,
                        what, bytes.text);
        g_string_append(text, " more kept after each");
    }
    if (timeline->name && *timeline->name)
        g_string_append_printf(text, " \"%s\"", timeline->name);
    g_string_append_printf(text, " cycle, since cycle %s of %s",
                           VIZ_WORDS(viz_count(stair_began(stair))),
                           VIZ_WORDS(viz_count(timeline->length)));
    return g_string_free(text, FALSE);
}

/* Windows mean nothing to the program, so this speaks of frames or of the run. */
static char *message_by_windows(const struct stair *stair)
{
    const struct staircase *staircase = stair->staircase;
    unsigned before = staircase->verdict.began - 1;
    int64_t frame = timeline_waypoint(stair->timeline, before)->frame;
    int64_t last_frame = timeline_waypoint(stair->timeline, staircase->cycles)->frame;
    g_autofree char *what = stair_amount_words(stair, (double)staircase->kept.count);
    GString *text = g_string_new(what);
    struct viz_words bytes = viz_words(viz_bytes(amount_size(staircase->kept)));
    if (is_swelling(staircase))
        g_string_append_printf(text, " kept growing, to %s,", bytes.text);
    else if (amount_size(staircase->kept) > 0)
        g_string_append_printf(text, " (%s) piled up", bytes.text);
    else
        g_string_append(text, " piled up");
    if (last_frame)
        g_string_append_printf(text, " from frame %s to frame %s", VIZ_WORDS(viz_count(frame)),
                               VIZ_WORDS(viz_count(last_frame)));
    else if (before == 1)
        g_string_append(text, " all through the run");
    else
        g_string_append_printf(text, " over the last %u%% of the run",
                               100 - 100 * before / staircase->cycles);
    return g_string_free(text, FALSE);
}

static const char *doubt_of(const struct context *context, const struct stair *stair)
{
    if (stair->strength == STRENGTH_STRONG)
        return "";
    if (!stair->timeline->has_marks)
        return "Without cycle marks this may be work that is still building up: call track_cycle "
               "each time the program is back in the same state. ";
    if (stair->staircase->verdict.shape == STEPS_DOUBLING)
        return "It is enlarged at the pace of a container that is filled steadily. ";
    if (stair->staircase->verdict.strength == STRENGTH_STRONG)
        return "Record without sampling to be sure. ";
    return stair->staircase->cycles < context_threshold(context, THRESHOLD_STAIRS_MIN_UNEVEN_CYCLES)
               ? "There are too few cycles to rule out a warm-up or a high-water mark. "
               : "The steps are too few or too uneven to be sure; a longer run would tell. ";
}

static char *advice_of(const struct context *context, const struct stair *stair)
{
    GString *advice = g_string_new(doubt_of(context, stair));
    double needed = context_threshold(context, stair->staircase->verdict.shape == STEPS_EQUAL
                                                   ? THRESHOLD_STAIRS_MIN_EQUAL_CYCLES
                                                   : THRESHOLD_STAIRS_MIN_UNEVEN_CYCLES);
    if (stair->strength < STRENGTH_STRONG && stair->timeline->has_marks &&
        stair->staircase->cycles < needed)
        g_string_append_printf(advice, "Run %.0f or more. ", needed);
    g_string_append(advice, "A cache that is not yet full looks the same: if this is one, give its "
                            "bound under \"caches\" in the policy.");
    return g_string_free(advice, FALSE);
}

/* The blocks behind an object or a pool are the same memory again. */
static int64_t bytes_with_followers(const struct stair *stair)
{
    int64_t bytes[MATTERS] = {0}, gpu_bytes = 0;
    for (unsigned i = 0; i <= stair->followers->len; i++) {
        const struct stair *part = i ? stair->followers->pdata[i - 1] : stair;
        enum matter matter = MIN(stair_source(part)->matter, MATTER_HEAP);
        bytes[matter] = wrapping_sum(bytes[matter], part->staircase->kept.bytes, 1);
        gpu_bytes = wrapping_sum(gpu_bytes, part->staircase->kept.gpu_bytes, 1);
    }
    int64_t most = MAX(bytes[MATTER_OBJECTS], MAX(bytes[MATTER_POOL], bytes[MATTER_HEAP]));
    return wrapping_sum(most, gpu_bytes, 1);
}

static bool shares_cause(struct context *context, const struct stair *stair,
                         const struct finding *earlier)
{
    const struct source *main = stair_source(stair);
    int64_t left = 0;
    for (unsigned i = 0; i < stair->sources->len; i++) {
        const struct source *source = stair->sources->pdata[i];
        if (earlier->stack->count && earlier->stack == context_stack(context, source->stack))
            return true;
        left += source->final_count;
    }
    if (earlier->site && earlier->site == stair->site)
        return true;
    /* What the teardown did not remove either is there because of the leak. */
    int64_t kept = stair->staircase->kept.count;
    return !matter_is_block(main->matter) && earlier->kind != KIND_LOST && main->type &&
           earlier->type == main->type && left * 2 > kept && earlier->count * 4 >= left;
}

static struct finding *earlier_finding(struct context *context, const struct stair *stair,
                                       const GPtrArray *leaks)
{
    for (unsigned k = 0; k <= stair->followers->len; k++) {
        const struct stair *part = k ? stair->followers->pdata[k - 1] : stair;
        for (unsigned i = 0; i < leaks->len; i++) {
            struct finding *leak = leaks->pdata[i];
            if (leak->process == stair->timeline->process && shares_cause(context, part, leak))
                return leak;
        }
    }
    return NULL;
}

static struct finding *add_finding(struct context *context, const struct stair *stair,
                                   struct findings *findings)
{
    const struct source *source = stair_source(stair);
    struct finding *finding = findings_add(findings, KIND_STAIR_STEP, stair->timeline->process,
                                           context_stack(context, source->stack));
    if (stair->strength < STRENGTH_STRONG) {
        finding->severity = VIZ_SEVERITY_WARNING;
        finding->confidence = CONFIDENCE_INFERRED;
    }
    finding->site = stair->site;
    if (source->stack)
        finding->release_site = site_of(context_stack(context, source->end_stack));
    finding->type = source->type;
    finding->pool = source->pool;
    finding->tag = source->tag;
    finding->unit = matter_table[source->matter].unit;
    finding->count = stair->staircase->kept.count;
    finding->bytes = bytes_with_followers(stair);
    finding->message =
        stair->timeline->has_marks ? message_by_marks(stair) : message_by_windows(stair);
    finding->advice = advice_of(context, stair);
    if (source->matter == MATTER_REFERENCES && !source->stack)
        stair_name_suspects(context, stair, finding);
    return finding;
}

static GPtrArray *earlier_leaks(const struct context *context, const struct findings *findings)
{
    GPtrArray *leaks = g_ptr_array_new();
    for (unsigned i = 0; i < findings->all->len; i++) {
        struct finding *finding = findings->all->pdata[i];
        if (finding->context == context && finding->kind < KIND_STAIR_STEP &&
            (kind_table[finding->kind].traits & KIND_IS_LEAK) &&
            finding->severity != VIZ_SEVERITY_NOTE)
            g_ptr_array_add(leaks, finding);
    }
    return leaks;
}

void stairs_report(struct context *context, const struct stairs *stairs, double most_unmarked,
                   struct findings *findings)
{
    g_autoptr(GPtrArray) leaks = earlier_leaks(context, findings);
    int64_t unmarked = 0, left_out = 0;
    for (unsigned i = 0; i < stairs->all->len; i++) {
        const struct stair *stair = stairs->all->pdata[i];
        struct finding *earlier = earlier_finding(context, stair, leaks);
        if (!earlier && !stair->timeline->has_marks && (double)++unmarked > most_unmarked) {
            left_out++;
            continue;
        }
        struct finding *finding = add_finding(context, stair, findings);
        if (earlier && !stair->site) {
            finding->site = earlier->site;
            g_ptr_array_set_size(finding->suspects, 0);
        }
        if (earlier && finding->site)
            g_ptr_array_add(earlier->explains, (void *)finding->site);
        stair_show(context, stair, !earlier && i < MOST_WITH_HOLDERS, finding->details);
    }
    if (left_out)
        findings_note(findings, "memory also rose through the run at %s; track stairs lists them",
                      VIZ_COUNTED(left_out, "more lines"));
}

void find_stairs(struct context *context, struct findings *findings)
{
    struct stairs *stairs = stairs_find(context);
    stairs_report(context, stairs,
                  context_threshold(context, THRESHOLD_STAIRS_MAX_UNMARKED_WARNINGS), findings);
    g_autofree char *limitation = stairs_limitation(context, stairs);
    bool has_marks = false;
    for (unsigned i = 0; i < stairs->timelines->len; i++)
        has_marks |= ((const struct timeline *)stairs->timelines->pdata[i])->has_marks;
    if (limitation && has_marks)
        findings_note(findings, "stair-steps can only be warnings: %s", limitation);
    if (limitation)
        findings_unchecked(findings, KIND_STAIR_STEP, "%s", limitation);
    else
        findings_checked(findings, KIND_STAIR_STEP);
    stairs_free(stairs);
}
