/* Turns stairs into findings, and hands them to earlier findings of the same cause. */
#include "finders/list.h"

#include "core/next_step.h"
#include "core/site.h"
#include "finders/stairs/stairs.h"
#include "finders/stairs/wording.h"

/* Looking for holders reads whole tables. */
enum { MOST_WITH_HOLDERS = 20 };

/* The blocks behind an object or a pool are the same memory again. */
static int64_t bytes_with_followers(const struct stair *stair)
{
    int64_t bytes[MATTERS] = {0}, gpu_bytes = 0;
    for (unsigned i = 0; i <= stair->followers->len; i++) {
        const struct stair *part = stair_part(stair, i);
        enum matter matter = MIN(stair_source(part)->matter, MATTER_HEAP);
        bytes[matter] = wrapping_sum(bytes[matter], part->staircase->kept.bytes, 1);
        gpu_bytes = wrapping_sum(gpu_bytes, part->staircase->kept.gpu_bytes, 1);
    }
    int64_t most = MAX(bytes[MATTER_OBJECTS], MAX(bytes[MATTER_POOL], bytes[MATTER_HEAP]));
    return wrapping_sum(wrapping_sum(most, bytes[MATTER_THREAD], 1), gpu_bytes, 1);
}

static bool shares_cause(struct context *context, const struct stair *stair,
                         const struct finding *earlier)
{
    const struct stair_source *main = stair_source(stair);
    int64_t left = 0;
    EACH_POINTER (const struct stair_source, source, stair->sources) {
        if (earlier->stack->count && earlier->stack == context_stack(context, source->stack))
            return true;
        left += source->final_count;
    }
    if (earlier->site && earlier->site == stair->site)
        return true;
    int64_t kept = stair->staircase->kept.count;
    /* Freeing their table ends the members of cycles. */
    if (earlier->kind == KIND_REF_CYCLE && main->type && earlier->type == main->type)
        left = MAX(left, MIN(earlier->count, kept));
    /* What the teardown did not remove either is there because of the leak. */
    return !matter_is_block(main->matter) && earlier->kind != KIND_LOST && main->type &&
           earlier->type == main->type && left * 2 > kept &&
           MAX(earlier->count, earlier->pinned_alike) * 4 >= left;
}

static struct finding *earlier_finding(struct context *context, const struct stair *stair,
                                       const GPtrArray *leaks)
{
    for (unsigned k = 0; k <= stair->followers->len; k++) {
        const struct stair *part = stair_part(stair, k);
        EACH_POINTER (struct finding, leak, leaks)
            if (leak->process == stair->timeline->process && shares_cause(context, part, leak))
                return leak;
    }
    return NULL;
}

static int64_t total_of(const struct stair *stair)
{
    int64_t total = 0;
    EACH_POINTER (const struct stair_source, source, stair->sources)
        total += source->total_count;
    return total;
}

/* Whether these references say more about why the objects stay than the line that made them. */
static bool is_keeping(struct context *context, const struct stair *references,
                       const struct stair *objects)
{
    const struct stair_source *source = stair_source(references);
    int64_t kept = objects->staircase->kept.count, made = total_of(objects);
    if (source->matter != MATTER_REFERENCES || source->type != stair_source(objects)->type ||
        references->staircase->kept.count * 2 <= kept)
        return false;
    if (!source->stack)
        return made >= 2 * kept && stair_has_close_suspect(context, references, objects);
    return references->site && objects->site &&
           (made >= 2 * total_of(references) ||
            g_strcmp0(references->site->function, objects->site->function) != 0);
}

/* The stair whose line is to blame. What the kept objects hold in turn is no cause. */
static const struct stair *cause_of(struct context *context, const struct stair *stair)
{
    const struct stair *cause = NULL;
    if (stair_source(stair)->matter != MATTER_OBJECTS)
        return stair;
    EACH_POINTER (const struct stair, follower, stair->followers) {
        if (!is_keeping(context, follower, stair))
            continue;
        if (cause)
            return stair;
        cause = follower;
    }
    return cause ?: stair;
}

static struct finding *add_finding(struct context *context, const struct stair *stair,
                                   struct findings *findings)
{
    const struct stair_source *source = stair_source(stair);
    const struct stair *cause = cause_of(context, stair);
    const struct stair_source *blamed = stair_source(cause);
    struct finding *finding = findings_add(findings, KIND_STAIR_STEP, stair->timeline->process,
                                           context_stack(context, blamed->stack));
    if (stair->strength < STRENGTH_STRONG)
        finding->severity = VIZ_SEVERITY_WARNING;
    /* A buffer is enlarged by whichever line finds it full. */
    if (stair->strength < STRENGTH_STRONG || cause->doubt || stair_is_swelling(cause))
        finding->confidence = CONFIDENCE_INFERRED;
    finding->stair = stair;
    finding->site = cause->site;
    if (blamed->stack)
        site_lines(context_stack(context, blamed->end_stack), blamed->matter == MATTER_REFERENCES,
                   &finding->release_site, 1);
    finding->type = source->type;
    finding->pool = source->pool;
    finding->tag = source->tag;
    finding->unit = matter_table[source->matter].unit;
    finding->count = stair->staircase->kept.count;
    finding->bytes = bytes_with_followers(stair);
    finding->message = stair_message(stair);
    finding->advice = stair_advice(context, stair);
    if (blamed->matter == MATTER_REFERENCES && !blamed->stack)
        stair_name_suspects(context, cause, stair, finding);
    return finding;
}

static GPtrArray *earlier_leaks(const struct context *context, const struct findings *findings)
{
    GPtrArray *leaks = g_ptr_array_new();
    EACH_POINTER (struct finding, finding, findings->all)
        if (finding->context == context && finding->kind < KIND_STAIR_STEP &&
            (kind_table[finding->kind].traits & KIND_IS_LEAK) &&
            finding->severity != VIZ_SEVERITY_NOTE)
            g_ptr_array_add(leaks, finding);
    return leaks;
}

/* Takes on destroyed objects are a stale-use, however they pile up. */
static bool is_of_stale_takes(const struct context *context, const struct stair *stair,
                              const struct findings *findings)
{
    const struct stair_source *source = stair_source(stair);
    if (source->matter != MATTER_REFERENCES || !source->final_count)
        return false;
    int64_t stale = 0;
    EACH_POINTER (const struct finding, finding, findings->all)
        if (finding->context == context && finding->kind == KIND_STALE_USE &&
            finding->process == stair->timeline->process && finding->type == source->type)
            stale += finding->count;
    return source->final_count == stale && stale >= stair->staircase->kept.count;
}

void stairs_report(struct context *context, const struct stairs *stairs, double most_unmarked,
                   struct findings *findings)
{
    g_autoptr(GPtrArray) leaks = earlier_leaks(context, findings);
    int64_t unmarked = 0, left_out = 0;
    for (unsigned i = 0; i < stairs->all->len; i++) {
        const struct stair *stair = stairs->all->pdata[i];
        if (is_of_stale_takes(context, stair, findings))
            continue;
        struct finding *earlier = earlier_finding(context, stair, leaks);
        if (!earlier && !stair->timeline->has_marks && isfinite(most_unmarked) &&
            (stair_is_slight(context, stair) || (double)++unmarked > most_unmarked)) {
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
        stair_show(context, stair,
                   !earlier && i < MOST_WITH_HOLDERS ? HOLDERS_FOR_ALL : HOLDERS_LEFT_OUT,
                   finding->details);
    }
    if (left_out)
        findings_note(findings, "memory also rose through the run at %s; to list them: %s",
                      VIZ_COUNTED(left_out, "more lines"),
                      next_step_reading(context, "stairs", NULL) ?: "track stairs, on a --record");
}

void find_stairs(struct context *context, struct findings *findings)
{
    struct stairs *stairs = stairs_find(context);
    stairs_report(context, stairs,
                  context_threshold(context, THRESHOLD_STAIRS_MAX_UNMARKED_WARNINGS), findings);
    g_autofree char *limitation = stairs_limitation(context, stairs);
    bool has_marks = false;
    EACH_POINTER (const struct timeline, timeline, stairs->timelines)
        has_marks |= timeline->has_marks;
    if (!stairs_were_judged(context, stairs) && context->processes->len)
        findings_note(findings,
                      "growth was not judged, since the run repeats too little: run it for longer, "
                      "or mark its cycles with track_cycle or --cycle-on FUNCTION");
    else if (limitation && has_marks)
        findings_note(findings, "stair-steps can only be warnings: %s", limitation);
    if (limitation)
        findings_unchecked(findings, KIND_STAIR_STEP, "%s", limitation);
    else
        findings_checked(findings, KIND_STAIR_STEP);
    g_ptr_array_set_free_func(findings->evidence, (GDestroyNotify)stairs_free);
    g_ptr_array_add(findings->evidence, stairs);
}
