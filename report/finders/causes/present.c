/* Makes the finding of a cause. Its figures are those of its stairs, each by the cause's share. */
#include "finders/causes/study.h"
#include "finders/stairs/wording.h"

#include <string.h>

static int64_t scaled(int64_t value, double factor)
{
    return llround(CLAMP((double)value * factor, -0x1p52, 0x1p52));
}

static double ratio(int64_t part, int64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 1;
}

static struct amount scaled_amount(struct amount amount, double count, double bytes)
{
    return (struct amount){scaled(amount.count, count), scaled(amount.bytes, bytes), 0};
}

static struct stair *scaled_stair(const struct stair *whole, double count, double bytes)
{
    const struct staircase *from = whole->staircase;
    struct stair *stair = g_memdup2(whole, sizeof *whole);
    struct staircase *staircase = stair->staircase = g_memdup2(from, sizeof *from);
    g_ptr_array_ref(stair->sources);
    stair->followers = g_ptr_array_new_with_free_func(stair_free);
    staircase->kept = scaled_amount(from->kept, count, bytes);
    staircase->gained = scaled_amount(from->gained, count, bytes);
    staircase->live = g_new0(struct amount, from->cycles + 1);
    staircase->survivors = g_new0(struct amount, from->cycles + 1);
    for (unsigned i = 1; i <= from->cycles; i++) {
        staircase->live[i] = scaled_amount(from->live[i], count, bytes);
        staircase->survivors[i] = scaled_amount(from->survivors[i], count, bytes);
    }
    return stair;
}

/* Stairs begin and are judged at different cycles, so it is their paces that add up. */
static void add_bytes(struct stair *sum, const struct stair *more, double share)
{
    struct staircase *to = sum->staircase;
    const struct staircase *from = more->staircase;
    to->kept.bytes += scaled(from->kept.bytes, share);
    if (sum->timeline != more->timeline)
        return;
    to->gained.bytes +=
        scaled(from->gained.bytes, share * stair_pace(more, 1) / stair_pace(sum, 1));
    for (unsigned i = 1; i <= to->cycles; i++) {
        to->live[i].bytes += scaled(from->live[i].bytes, share);
        to->survivors[i].bytes += scaled(from->survivors[i].bytes, share);
    }
}

/* The stair of what is kept, or else of the entries, or else the largest. */
static const struct portion *main_portion(const struct study *study, const struct cause *cause,
                                          const GArray *portions)
{
    const struct portion *best = NULL;
    int best_rank = 0;
    EACH (const struct portion, portion, portions) {
        const struct growth *growth = portion->growth;
        int rank = 2 * (growth == gain_of(study, cause->kept)->growth) +
                   (growth == gain_of(study, cause->entry)->growth);
        EACH_POINTER (const struct stair_source, source, growth->stair->sources)
            if (cause->top && source->id == cause->top->site)
                rank = 2;
        if (!best || (ORDER(rank, best_rank) ?: ORDER(portion->bytes, best->bytes)) > 0) {
            best = portion;
            best_rank = rank;
        }
    }
    return best;
}

/* Its own type first. A line that stores objects by their base class keeps several. */
static GPtrArray *types_of(const struct cause *cause)
{
    GPtrArray *types = g_ptr_array_new();
    g_ptr_array_add(types, (void *)cause->type);
    uint64_t place = place_of(cause->kept->field);
    EACH_POINTER (const struct heap_group, group, cause->groups)
        if (cause->has_own_objects && group->type && !group->is_storage && !heap_is_lambda(group) &&
            place_of(group->field) == place && !g_ptr_array_find(types, group->type, NULL))
            g_ptr_array_add(types, (void *)group->type);
    return types;
}

static int64_t instances_of(const struct study *study, const struct cause *cause)
{
    g_autoptr(GPtrArray) types = types_of(cause);
    int64_t count = 0;
    EACH_POINTER (const struct heap_group, group, cause->groups)
        if (!heap_is_expired(group->field) &&
            (group->type == cause->kept->type ||
             (!group->is_storage && g_ptr_array_find(types, group->type, NULL))))
            count += MAX(gain_of(study, group)->count, 0);
    return count;
}

static char *message_of(const struct cause *cause, const struct stair *sum)
{
    if (!cause->type)
        return stair_message(sum);
    g_autoptr(GPtrArray) types = types_of(cause);
    const char *more = types->len == 2 ? types->pdata[1] : "others";
    g_autofree char *what = g_strconcat(cause->type, types->len > 1 ? " and " : NULL, more, NULL);
    return stair_message_about(sum, what, cause->is_counted);
}

/* A stale pointer may give one block to another holder, which must not make 1 a cycle into 0.93. */
static double with_whole_steps(const struct stair *stair, double factor)
{
    const double most_error = 0.1;
    double each = stair_pace(stair, stair->staircase->gained.count) * factor;
    return stair->staircase->verdict.shape == STEPS_EQUAL && round(each) > 0 &&
                   fabs(round(each) - each) <= most_error
               ? factor * round(each) / each
               : factor;
}

static int largest_first(const void *left, const void *right)
{
    const struct stair *a = *(struct stair *const *)left, *b = *(struct stair *const *)right;
    return amount_compare(b->staircase->kept, a->staircase->kept);
}

/* One stair that counts what is kept, and has the bytes of all that grows with it. NULL if none. */
static struct stair *sum_up(const struct study *study, const struct cause *cause)
{
    g_autoptr(GArray) portions = cause_portions(study, cause);
    EACH_POINTER (struct growth, growth, study->growths)
        if (cause->lost == growth->finding && !growth->is_explained)
            g_array_append_vals(portions, &(struct portion){.growth = growth}, 1);
    const struct portion *main = main_portion(study, cause, portions);
    if (!main)
        return NULL;
    int64_t instances = cause->is_counted && cause->type ? instances_of(study, cause) : 0;
    double factor = ratio(instances ?: main->count, main->growth->count);
    const struct stair *base = main->growth->stair;
    struct stair *sum = scaled_stair(base, with_whole_steps(base, factor), 0);
    /* Blocks that are no stair by themselves, such as those of very uneven sizes, are kept too. */
    int64_t in_stairs = 0;
    EACH (const struct portion, portion, portions)
        in_stairs += portion->bytes;
    double with_rest = ratio(cause_bytes(study, cause), in_stairs);
    EACH (const struct portion, portion, portions) {
        const struct growth *growth = portion->growth;
        double share = ratio(portion->bytes, growth->bytes);
        add_bytes(sum, growth->stair, share * with_rest);
        sum->strength = MAX(sum->strength, growth->stair->strength);
        if (portion != main)
            g_ptr_array_add(
                sum->followers,
                scaled_stair(growth->stair, ratio(portion->count, growth->count), share));
    }
    g_ptr_array_sort(sum->followers, largest_first);
    return sum;
}

static void describe_growth(const struct study *study, const struct cause *cause,
                            const struct stair *sum, struct finding *finding)
{
    finding->count = sum->staircase->kept.count;
    finding->bytes = sum->staircase->kept.bytes;
    finding->message = message_of(cause, sum);
    stair_show(study->context, sum, HOLDERS_FOR_PROGRAMS, finding->details);
}

/* The worst of the stair-steps that a finding is, or has folded in. */
static enum viz_severity growth_severity(const struct finding *finding)
{
    enum viz_severity worst =
        finding->kind == KIND_STAIR_STEP ? finding->severity : VIZ_SEVERITY_NOTE;
    EACH_POINTER (const struct finding, folded, finding->folded)
        worst = MIN(worst, growth_severity(folded));
    return worst;
}

static void relate_growth(const struct study *study, const struct cause *cause,
                          const struct stair *sum, struct finding *finding,
                          struct findings *findings)
{
    struct finding *growth = findings_add(findings, KIND_STAIR_STEP, finding->process, NULL);
    g_ptr_array_add(finding->folded,
                    g_ptr_array_steal_index(findings->all, findings->all->len - 1));
    growth->site = sum->site;
    growth->severity = VIZ_SEVERITY_NOTE;
    EACH_POINTER (const struct finding, part, finding->parts)
        growth->severity = MIN(growth->severity, growth_severity(part));
    describe_growth(study, cause, sum, growth);
}

static void describe_loss(const struct cause *cause, struct finding *finding)
{
    EACH_POINTER (const struct finding, part, finding->parts) {
        if (part->kind == KIND_LOST) {
            finding->count += part->count;
            finding->bytes += part->bytes;
        }
    }
    const struct finding *lost = finding->parts->pdata[0];
    viz_add(finding->details, lost->details);
    finding->message =
        finding->kind == KIND_LOST
            ? g_strdup(lost->message)
            : g_strdup_printf("%s of %s %s alive: %s lost", VIZ_COUNTED(finding->count, "cycles"),
                              cause->type ?: "blocks",
                              finding->count == 1 ? "keeps itself" : "keep themselves",
                              VIZ_WORDS(viz_bytes(finding->bytes)));
    finding->unit = lost->unit;
}

static char *advice_on(const struct cause *cause, const char *general)
{
    const char *holder = cause->holder ? cause->holder->name : NULL;
    if (!general || !holder || !*holder || !g_str_has_prefix(general, stair_remedy))
        return g_strdup(general);
    holder += *holder == '.';
    holder = *holder == '[' ? "its container" : holder;
    bool is_captured = false;
    EACH_POINTER (const struct heap_group, group, cause->groups)
        is_captured |= heap_is_lambda(group);
    return g_strdup_printf(
        "Take it out of %.*s again before the cycle ends%s. %s", (int)strcspn(holder, "["), holder,
        is_captured ? ", or capture it weakly" : "", general + strlen(stair_remedy));
}

/* A failure outweighs the baseline, and that a mere warning. */
static int gravity(const struct finding *part)
{
    return part->outcome == VIZ_FAILED ? 2 : part->outcome == VIZ_KNOWN;
}

void cause_take_verdict(struct finding *finding)
{
    const struct finding *lead = finding->parts->pdata[0], *gravest = lead;
    finding->severity = lead->severity;
    EACH_POINTER (const struct finding, part, finding->parts) {
        finding->severity = MIN(finding->severity, part->severity);
        gravest = gravity(part) > gravity(gravest) ? part : gravest;
    }
    g_free(finding->reason);
    g_free(finding->signature);
    finding->outcome = gravest->outcome;
    finding->reason = gravest == lead || !gravest->reason
                          ? g_strdup(gravest->reason)
                          : g_strdup_printf("%s: %s", gravest->signature, gravest->reason);
    finding->signature = g_strdup(lead->signature);
    finding->suppression = lead->suppression;
}

struct finding *cause_present(const struct study *study, const struct cause *cause,
                              const GPtrArray *parts, struct findings *findings)
{
    const struct finding *lead = parts->pdata[0];
    const struct heap_share *closer = owning_cycle_of(cause->top);
    struct finding *finding =
        findings_add(findings, closer ? KIND_REF_CYCLE : lead->kind, study->process, cause->stack);
    g_ptr_array_extend(finding->parts, (GPtrArray *)parts, NULL, NULL);
    g_ptr_array_extend(finding->suspects, cause->suspects, NULL, NULL);
    cause_take_verdict(finding);
    finding->context = study->context;
    finding->site = cause->line ?: lead->site;
    finding->release_site = finding->site == lead->site ? lead->release_site : NULL;
    finding->type = cause->type;
    finding->tag = lead->tag;
    finding->unit = lead->unit;
    finding->holders = cause_show_holders(cause);
    finding->has_sure_owner =
        closer || (!cause->top && cause->kept && cause->kept->field->grip == GRIP_STRONG);
    const struct finding *surest = lead;
    EACH_POINTER (const struct finding, part, parts)
        if (part->kind == lead->kind && part->confidence < surest->confidence)
            surest = part;
    finding->advice = closer ? cycle_advice(cause->heap, closer) : advice_on(cause, surest->advice);
    finding->confidence = MAX(cause->confidence, surest->confidence);

    struct stair *sum = sum_up(study, cause);
    if (lead->kind == KIND_LOST) {
        describe_loss(cause, finding);
        if (sum)
            relate_growth(study, cause, sum, finding, findings);
    } else {
        describe_growth(study, cause, sum, finding);
    }
    g_clear_pointer(&sum, stair_free);
    return finding;
}
