/* Adds to the findings what the probes know. */
#include "analyses/probe_evidence.h"
#include "analyses/probe_evidence.sql.h"
#include "core/installed.h"
#include "finders/list.h"

#include <string.h>

enum { MOST_SUSPECTS = 3 };

void find_probed_piles(struct context *context, struct findings *findings)
{
    EACH_ROW (row, sql_piles(context->record)) {
        struct finding *finding = findings_add(findings, KIND_UNRELEASED, (uint32_t)row->process,
                                               context_stack(context, row->stack));
        finding->severity = VIZ_SEVERITY_NOTE;
        finding->type = context_text(context, row->type);
        finding->tag = context_text(context, row->tag);
        finding->count = row->count;
        finding->unit = "objects";
        finding->message =
            g_strdup_printf("%s %s objects created here were left for their owner to free",
                            VIZ_WORDS(viz_count(row->count)), VIZ_WORDS(viz_text(row->type)));
        finding->advice = g_strdup("That is no leak, unless they pile up as the program runs. "
                                   "Record with --cycle-on FUNCTION to find out.");
    }
}

static void name_script(struct finding *finding)
{
    const char *colon = finding->tag ? strrchr(finding->tag, ':') : NULL;
    if (!colon || !finding->message)
        return;
    g_autofree char *file = g_strndup(finding->tag, (size_t)(colon - finding->tag));
    viz_field(finding->details, "script_file", NULL, viz_text(file));
    viz_field(finding->details, "script_line", NULL, viz_id(g_ascii_strtoll(colon + 1, NULL, 10)));
    g_autofree char *message = finding->message;
    finding->message =
        g_strdup_printf("%s; called from %s", message, VIZ_WORDS(viz_text(finding->tag)));
}

/* Weak signs of growth inside a probed library are its caches, or follow from a leak. */
static bool is_growth_of_a_cache(struct context *context, const struct finding *finding)
{
    if (finding->kind != KIND_STAIR_STEP || finding->severity != VIZ_SEVERITY_WARNING)
        return false;
    return probes_internal_frame(context, finding->stack, true) ||
           (finding->type && finding->stack->count && finding->stack->frames[0]->foreign &&
            probes_found_holders(context, finding->process, finding->type));
}

/* While it loads code, an interpreter piles up references that no line of the user's has taken. */
static bool is_growth_of_a_host(struct context *context, const struct finding *finding)
{
    return finding->kind == KIND_STAIR_STEP && finding->severity == VIZ_SEVERITY_WARNING &&
           g_str_equal(finding->unit, "references") && finding->site && finding->site->module &&
           is_system_file(finding->site->module) && finding->type &&
           probes_found_holders(context, finding->process, finding->type);
}

static void complete_leak(struct context *context, struct finding *finding)
{
    g_autoptr(GArray) stacks = g_array_new(false, false, sizeof(int64_t));
    EACH_ROW (row, sql_kept_stacks(context->record, finding->process, finding->type))
        g_array_append_vals(stacks, &row->stack, 1);
    for (unsigned i = 1; i < stacks->len; i++)
        g_ptr_array_add(finding->explained_stacks,
                        (void *)context_stack(context, g_array_index(stacks, int64_t, i)));
    if (!stacks->len)
        return;
    /* The usual advice speaks of annotations. */
    g_free(finding->advice);
    finding->advice = g_strdup(
        finding->confidence == CONFIDENCE_AMBIGUOUS
            ? "The counts fit more than one line. Check that each suspect's reference is released, "
              "or handed to something that releases it."
            : "Find the way out that skips the release. If it stays on purpose, suppress it in "
              "the policy.");
    for (unsigned i = finding->suspects->len; i-- > 1;)
        if (((const struct viz_frame *)finding->suspects->pdata[i])->foreign)
            g_ptr_array_remove_index(finding->suspects, i);
    g_ptr_array_set_size(finding->suspects, (int)MIN(finding->suspects->len, MOST_SUSPECTS));
}

/* The references that leaked objects hold grow along with them. */
static void explain_growth(struct context *context, const struct findings *findings,
                           struct finding *leak)
{
    EACH_ROW (row, sql_pinned_types(context->record, leak->process, leak->type)) {
        for (unsigned i = 0; i < findings->all->len; i++) {
            const struct finding *other = findings->all->pdata[i];
            if (other->kind == KIND_STAIR_STEP && other->context == context &&
                other->process == leak->process && !g_strcmp0(other->type, row->pinned))
                g_ptr_array_add(leak->explained_stacks, (void *)other->stack);
        }
    }
}

void complete_probed_findings(struct context *context, struct findings *findings)
{
    for (unsigned i = 0; i < findings->all->len; i++) {
        struct finding *finding = findings->all->pdata[i];
        if (finding->context != context)
            continue;
        finding->has_estimated_bytes =
            finding->type && sql_estimated_type(context->record, finding->type);
        if (probes_type_is_of_script(finding->type))
            name_script(finding);
        if (finding->kind == KIND_UNRELEASED && finding->type) {
            complete_leak(context, finding);
            explain_growth(context, findings, finding);
        } else if (is_growth_of_a_cache(context, finding) ||
                   is_growth_of_a_host(context, finding)) {
            finding->severity = VIZ_SEVERITY_NOTE;
        }
    }
}
