/*
 * A pool may be addressed by index or dropped as a whole, and a mapping may lie at an address that
 * the program computes. But the result of `new` must be kept, and a leak tends to repeat.
 */
#include "finders/lost/strays.h"

#include "core/arrays.h"
#include "core/glob.h"
#include "core/installed.h"
#include "core/site.h"
#include "finders/lost/strays.sql.h"

/* Those of one space that are only a note. */
struct doubtful {
    const struct viz_frame *largest;
    int64_t count, bytes;
};

/* The stack from the outermost function of that name on; empty if there is none. */
static struct viz_stack callers_of(const struct viz_stack *stack, const char *pattern)
{
    for (size_t i = stack->count; i-- > 0;)
        if (glob_matches(pattern, stack->frames[i]->function))
            return (struct viz_stack){stack->count - i - 1, stack->frames + i + 1};
    return (struct viz_stack){0};
}

static char *describe(const struct finding *finding)
{
    return g_strdup_printf("%s allocated here can no longer be reached: %s lost",
                           VIZ_COUNTED(finding->count, finding->unit),
                           VIZ_WORDS(viz_bytes(finding->bytes)));
}

static struct finding *add_stray(struct context *context, struct findings *findings,
                                 const struct strays_row *row, enum viz_severity severity)
{
    struct finding *finding = findings_add(findings, KIND_LOST, (uint32_t)row->process,
                                           context_stack(context, row->stack));
    finding->severity = row->doubt ? VIZ_SEVERITY_WARNING : severity;
    if (finding->severity != VIZ_SEVERITY_ERROR)
        finding->confidence = CONFIDENCE_INFERRED;
    finding->pool = context_text(context, row->pool);
    finding->tag = context_text(context, row->tag);
    finding->count = row->roots;
    finding->bytes = row->bytes;
    finding->describe = describe;
    g_ptr_array_add(finding->explained_stacks, (void *)finding->stack);
    viz_field(finding->details, "doubt", "uncertain because", viz_text(row->doubt));
    viz_field(finding->details, "library", NULL, viz_null());
    return finding;
}

/* A class with a pool of its own may also go through all of its slots. */
static bool judge_pool_blocks(struct context *context, struct findings *findings,
                              const struct strays_row *row)
{
    const struct viz_stack *stack = context_stack(context, row->stack);
    struct viz_stack of_global = callers_of(stack, "operator new*");
    struct viz_stack callers = of_global.count ? of_global : callers_of(stack, "*::operator new*");
    if (!callers.count)
        return false;
    struct finding *finding = add_stray(
        context, findings, row, of_global.count ? VIZ_SEVERITY_ERROR : VIZ_SEVERITY_WARNING);
    finding->site = site_of(&callers);
    finding->advice = g_strdup("Find the path on which the last pointer is dropped without a "
                               "delete. If the pool takes its blocks back all at once, say so with "
                               "track_pool_reset.");
    return true;
}

static bool repeats(const struct context *context, const struct strays_row *row)
{
    return (double)row->roots_of_call >= context_threshold(context, THRESHOLD_LIBRARY_MIN_REPEATS);
}

static char *describe_threads(const struct finding *finding)
{
    g_autofree char *price =
        g_strdup_printf(", which keeps %s of stacks mapped", VIZ_WORDS(viz_bytes(finding->bytes)));
    return g_strdup_printf("%s started here ended without a join%s",
                           VIZ_COUNTED(finding->count, finding->unit), finding->bytes ? price : "");
}

/* A process that was cut short may have been about to join a whole pool of workers. */
static void judge_threads(struct context *context, struct findings *findings,
                          const struct strays_row *row)
{
    bool is_pile = context_process(context, (uint32_t)row->process)->exited
                       ? repeats(context, row)
                       : (double)row->roots_of_call >
                             context_threshold(context, THRESHOLD_THREADS_MAX_AWAITING_JOIN);
    struct finding *finding = add_stray(context, findings, row, VIZ_SEVERITY_WARNING);
    finding->severity = is_pile ? VIZ_SEVERITY_WARNING : VIZ_SEVERITY_NOTE;
    finding->confidence = CONFIDENCE_EXACT;
    finding->unit = "threads";
    finding->describe = describe_threads;
    finding->advice = g_strdup("Join each thread, or detach it. Until then it keeps the addresses "
                               "of its whole stack, and the top few pages stay in memory.");
}

static bool judge_mappings(struct context *context, struct findings *findings,
                           const struct strays_row *row)
{
    if (!repeats(context, row))
        return false;
    struct finding *finding = add_stray(context, findings, row, VIZ_SEVERITY_WARNING);
    finding->unit = "mappings";
    finding->advice = g_strdup("Find the path on which the last pointer is dropped without a "
                               "munmap. If the program computes their addresses, say so with "
                               "track_keep.");
    return true;
}

static bool is_somebody_elses(struct context *context, const struct strays_row *row,
                              const struct viz_stack *stack)
{
    const char *executable = context_process(context, (uint32_t)row->process)->executable;
    return !stack->count || is_system_file(stack->frames[0]->module) ||
           is_installed_library(stack->frames[0], executable);
}

static void say(struct findings *findings, struct doubtful doubtful, const char *unit,
                const char *excuse)
{
    if (doubtful.count)
        findings_note(findings,
                      "No pointer leads to %s (%s), as from %s. That is a leak unless %s.",
                      VIZ_COUNTED(doubtful.count, unit), VIZ_WORDS(viz_bytes(doubtful.bytes)),
                      VIZ_WORDS(viz_frame(doubtful.largest)), excuse);
}

static struct finding *loss_with(struct context *context, const struct findings *findings,
                                 int64_t process, const struct viz_stack *stack)
{
    EACH_POINTER (struct finding, finding, findings->all)
        if (finding->context == context && finding->kind == KIND_LOST &&
            finding->process == process && g_ptr_array_find(finding->explained_stacks, stack, NULL))
            return finding;
    return NULL;
}

/* A small block that is lost may be all that was left of a large mapping. */
static void price_lost_blocks(struct context *context, struct findings *findings)
{
    EACH_ROW (row, sql_mappings_behind_losses(context->record)) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        struct finding *finding =
            loss_with(context, findings, row->process, context_stack(context, row->holder_stack));
        if (!finding)
            continue;
        finding->bytes += row->bytes;
        g_ptr_array_add(finding->explained_stacks, (void *)stack);
        viz_paragraph(finding->details, VIZ_PLAIN, "That includes %s (%s) from %s.",
                      VIZ_COUNTED(row->count, "mappings"), VIZ_WORDS(viz_bytes(row->bytes)),
                      VIZ_WORDS(viz_frame(site_of(stack))));
    }
}

void find_strays(struct context *context, struct findings *findings)
{
    price_lost_blocks(context, findings);
    struct doubtful blocks = {0}, mappings = {0};
    EACH_ROW (row, sql_strays(context->record)) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        if (row->space == SPACE_THREAD) {
            judge_threads(context, findings, row);
            continue;
        }
        bool is_pool = row->space == SPACE_POOL;
        if (is_pool
                ? judge_pool_blocks(context, findings, row)
                : is_somebody_elses(context, row, stack) || judge_mappings(context, findings, row))
            continue;
        struct doubtful *doubtful = is_pool ? &blocks : &mappings;
        doubtful->largest = doubtful->largest ?: site_of(stack);
        doubtful->count += row->roots;
        doubtful->bytes += row->bytes;
    }
    say(findings, blocks, "pool blocks", "the pool is addressed by index or dropped as a whole");
    say(findings, mappings, "mappings", "the program computes the address");
}
