/* Turns what the finders added into one finding for each cause. */
#include "findings/finding.h"
#include "findings/signature.h"
#include "findings/suppressions.h"

/* Takes the findings out of an array, leaving it empty, so that each can be put somewhere. */
static GPtrArray *take_all(GPtrArray *findings)
{
    GPtrArray *taken = g_ptr_array_new();
    g_ptr_array_extend(taken, findings, NULL, NULL);
    g_free(g_ptr_array_steal(findings, NULL));
    return taken;
}

static int first_kind_first(const void *left, const void *right)
{
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    /* A note must not swallow a later kind that matters more. */
    return ORDER(a->severity == VIZ_SEVERITY_NOTE, b->severity == VIZ_SEVERITY_NOTE)
               ?: ORDER(a->kind, b->kind) ?: finding_compare(a, b);
}

static void prepare(struct finding *finding)
{
    const struct policy *policy = finding->context->settings->policy;
    if (finding->confidence == CONFIDENCE_AMBIGUOUS && finding->suspects->len)
        finding->site = finding->suspects->pdata[0];
    /* A finder makes a note of what it knows to be harmless, and that stays one. */
    bool is_harmless = finding->severity == VIZ_SEVERITY_NOTE &&
                       kind_table[finding->kind].severity != VIZ_SEVERITY_NOTE;
    if (!is_harmless && policy->sets_severity[finding->kind])
        finding->severity = policy->severities[finding->kind];
    if (finding->severity == VIZ_SEVERITY_ERROR &&
        context_process(finding->context, finding->process)->damaged)
        finding->severity = VIZ_SEVERITY_WARNING;
    finding->suppression = suppression_of(finding);
}

/* Equal for one line in any process, record or instance of a template. */
static char *cause_key(const struct finding *finding, const struct viz_frame *site)
{
    if (!site)
        return g_strdup_printf("? %s", finding->type ?: "");
    /* A line that is not the user's serves many causes; the type may tell them apart. */
    const char *type = frame_owner(site) >= OWNER_WRAPPER ? finding->type : NULL;
    return g_strdup_printf("%s:%u:%" G_GUINT64_FORMAT " %s",
                           (site->line ? site->file : site->module) ?: "", site->line, site->offset,
                           type ?: "");
}

static void add_into(struct finding *worst, struct finding *other)
{
    /* Runs are alternatives, so the worst one speaks for all. Notes add nothing to an error. */
    bool counts = worst->context == other->context &&
                  (other->severity != VIZ_SEVERITY_NOTE || worst->severity == VIZ_SEVERITY_NOTE);
    if (kind_table[worst->kind].traits & KIND_COUNTS_MOST) {
        worst->count = counts ? MAX(worst->count, other->count) : worst->count;
    } else if (counts) {
        worst->count += g_str_equal(worst->unit, other->unit) ? other->count : 0;
        worst->bytes += other->bytes;
        worst->has_estimated_bytes |= other->has_estimated_bytes;
    }
    worst->release_site = worst->release_site ?: other->release_site;
    g_ptr_array_extend(worst->explains, other->explains, NULL, NULL);
    g_ptr_array_extend(worst->explained_stacks, other->explained_stacks, NULL, NULL);
    g_ptr_array_add(worst->merged, other);
}

static void merge_same_kind(GPtrArray *all, bool across_records)
{
    g_autoptr(GPtrArray) taken = take_all(all);
    g_autoptr(GHashTable) causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    findings_sort(taken);
    for (unsigned i = 0; i < taken->len; i++) {
        struct finding *finding = taken->pdata[i];
        /* A linker alone leaks at dozens of places, none of which the user can mend. */
        g_autofree char *cause = g_strdup(finding->bystander) ?: cause_key(finding, finding->site);
        g_autofree char *key =
            g_strdup_printf("%d %p %p %s", finding->kind, (void *)finding->suppression,
                            across_records ? NULL : (void *)finding->context, cause);
        struct finding *worst = g_hash_table_lookup(causes, key);
        if (worst) {
            add_into(worst, finding);
        } else {
            g_hash_table_insert(causes, g_steal_pointer(&key), finding);
            g_ptr_array_add(all, finding);
        }
    }
}

static void finish_message(struct finding *finding)
{
    g_autofree char *own = g_steal_pointer(&finding->message);
    if (finding->describe)
        finding->message = finding->describe(finding);
    else if (!own)
        finding->message = g_strdup(kind_table[finding->kind].meaning);
    else if (finding->merged->len && !(kind_table[finding->kind].traits & KIND_COUNTS_MOST))
        finding->message = g_strdup_printf("%s (with like cases at this line, %s in all)", own,
                                           VIZ_COUNTED(finding->count, finding->unit));
    else
        finding->message = g_steal_pointer(&own);
}

static char *fold_key(const struct finding *finding, const struct viz_frame *site)
{
    g_autofree char *cause = cause_key(finding, site);
    return g_strdup_printf("%u %d %s", kind_table[finding->kind].traits & KIND_IS_MISTAKE,
                           finding->suppression != NULL, cause);
}

static void claim(GHashTable *causes, struct finding *finding, const struct viz_frame *site)
{
    g_autofree char *key = site ? fold_key(finding, site) : NULL;
    if (key && !g_hash_table_contains(causes, key))
        g_hash_table_insert(causes, g_steal_pointer(&key), finding);
}

/* A lost block that leads to a leaked object, or to its holder, is the same cause. */
static struct finding *explanation_by_stack(GHashTable *by_stack, const struct finding *finding)
{
    if (finding->kind != KIND_LOST && finding->kind != KIND_STAIR_STEP)
        return NULL;
    struct finding *first = g_hash_table_lookup(by_stack, finding->stack);
    for (unsigned i = 0; i < finding->explained_stacks->len; i++)
        if (!first || first->kind == finding->kind)
            first = g_hash_table_lookup(by_stack, finding->explained_stacks->pdata[i]);
    return first;
}

static void fold_later_kinds(GPtrArray *all)
{
    g_autoptr(GPtrArray) taken = take_all(all);
    g_autoptr(GHashTable) causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_stack = g_hash_table_new(NULL, NULL);
    g_ptr_array_sort(taken, first_kind_first);
    for (unsigned i = 0; i < taken->len; i++) {
        struct finding *finding = taken->pdata[i];
        g_autofree char *key = fold_key(finding, finding->site);
        struct finding *first = g_hash_table_lookup(causes, key);
        if (!first || first->kind == finding->kind)
            first = explanation_by_stack(by_stack, finding);
        if (first && first->kind != finding->kind) {
            if (!finding->suppression)
                first->severity = MIN(first->severity, finding->severity);
            /* A handle has no size of its own, but the memory that was lost with it has. */
            if (finding->kind == KIND_LOST && !first->bytes)
                first->bytes = finding->bytes;
            g_ptr_array_add(first->folded, finding);
        } else {
            g_ptr_array_add(all, first = finding);
            claim(causes, finding, finding->site);
        }
        for (unsigned k = 0; k < finding->explains->len; k++)
            claim(causes, first, finding->explains->pdata[k]);
        for (unsigned k = 0; k < finding->explained_stacks->len; k++)
            if (!g_hash_table_contains(by_stack, finding->explained_stacks->pdata[k]))
                g_hash_table_insert(by_stack, finding->explained_stacks->pdata[k], first);
    }
}

static void set_suppressed_aside(struct findings *findings)
{
    g_autoptr(GPtrArray) taken = take_all(findings->all);
    findings_sort(taken);
    for (unsigned i = 0; i < taken->len; i++) {
        struct finding *finding = taken->pdata[i];
        finding->suppression = finding->suppression ?: suppression_of(finding);
        if (finding->suppression) {
            finding->outcome = VIZ_SUPPRESSED;
            finding->reason = g_strdup(finding->suppression->reason);
        }
        g_ptr_array_add(finding->suppression ? findings->suppressed : findings->all, finding);
    }
}

static void note_missing_lines(struct findings *findings)
{
    for (unsigned i = 0; i < findings->all->len; i++) {
        const struct finding *finding = findings->all->pdata[i];
        const struct viz_frame *site = finding->site;
        if (finding->bystander || finding->library || !site || site->foreign || site->file ||
            !site->module)
            continue;
        g_autofree char *name = g_path_get_basename(site->module);
        const char *problem = context_debug_problem(finding->context, site->module);
        if (problem)
            findings_note(findings, "%s has no files, lines and owners: %s.", name, problem);
        else
            findings_note(findings, "To get files, lines and owners in %s, compile it with -g.",
                          name);
    }
}

void findings_settle(struct findings *findings)
{
    for (unsigned i = 0; i < findings->all->len; i++)
        prepare(findings->all->pdata[i]);
    merge_same_kind(findings->all, false);
    for (unsigned i = 0; i < findings->all->len; i++)
        finish_message(findings->all->pdata[i]);
    merge_same_kind(findings->all, true);
    fold_later_kinds(findings->all);
    signatures_assign(findings->all);
    set_suppressed_aside(findings);
    note_missing_lines(findings);
}
