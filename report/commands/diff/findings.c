/* Pairs findings by signature, allowing for the numbers in it, which shift as lines are fixed. */
#include "commands/diff/findings.h"

#include "analyses/overview.h"
#include "core/arrays.h"
#include "core/tables.h"
#include "finders/causes/causes.h"
#include "finders/list.h"
#include "findings/signature.h"

/* From the surest to the loosest. */
enum likeness { SAME_FIGURES, SAME_LINE, SAME_SIGNATURE, SAME_FAMILY, LIKENESSES };

static char *pairing_key(const struct finding *finding, enum likeness likeness)
{
    g_autofree char *family = signature_family(finding->signature);
    switch (likeness) {
    case SAME_FIGURES:
        return g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, family, finding->count,
                               finding->bytes);
    case SAME_LINE:
        return g_strdup_printf("%s %u", family, finding->site ? finding->site->line : 0);
    case SAME_SIGNATURE:
        return g_strdup(finding->signature);
    default:
        return g_steal_pointer(&family);
    }
}

/* `partners` leads from each paired finding to the other. */
static void pair_up(const GPtrArray *before, const GPtrArray *after, enum likeness likeness,
                    GHashTable *partners)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    for (unsigned i = 0; i < before->len; i++) {
        if (g_hash_table_contains(partners, before->pdata[i]))
            continue;
        g_autofree char *key = pairing_key(before->pdata[i], likeness);
        GQueue *queue = g_hash_table_lookup(waiting, key);
        if (!queue)
            g_hash_table_insert(waiting, g_steal_pointer(&key), queue = g_queue_new());
        g_queue_push_tail(queue, before->pdata[i]);
    }
    for (unsigned i = 0; i < after->len; i++) {
        g_autofree char *key = pairing_key(after->pdata[i], likeness);
        GQueue *queue = g_hash_table_lookup(waiting, key);
        if (!queue || !queue->length || g_hash_table_contains(partners, after->pdata[i]))
            continue;
        void *partner = g_queue_pop_head(queue);
        g_hash_table_insert(partners, partner, after->pdata[i]);
        g_hash_table_insert(partners, after->pdata[i], partner);
    }
}

struct endings {
    unsigned killed, torn_down;
};

static struct endings count_endings(const struct context *context)
{
    struct endings endings = {0};
    EACH (const struct process_info, process, context->processes) {
        endings.killed += process->ending == ENDING_SIGNAL || process->ending == ENDING_UNKNOWN;
        endings.torn_down += process->exited && !context->no_teardown;
    }
    return endings;
}

/* Why the later run may have missed a finding of any kind, or NULL. */
static const char *why_less_was_seen(const struct context *before, struct context *after)
{
    g_autoptr(GPtrArray) gaps = overview_gaps(after);
    if (gaps->len)
        return "the later record is incomplete";
    if (count_endings(after).killed > count_endings(before).killed)
        return "a process of the later run was killed";
    if (after->object_sample < before->object_sample)
        return "the later run recorded only a sample of its objects";
    return NULL;
}

/* Why the later run could not have shown this kind, or NULL. */
static const char *why_unchecked(enum kind kind, const struct findings *before,
                                 const struct findings *after)
{
    if ((kind_table[kind].traits & KIND_IS_OPTIONAL) && before->checked[kind] &&
        !after->checked[kind])
        return after->why_unchecked[kind] ?: "the later run was not checked for this";
    bool needs_teardown = kind == KIND_UNRELEASED || kind == KIND_REF_CYCLE;
    if (needs_teardown && count_endings(before->context).torn_down &&
        !count_endings(after->context).torn_down)
        return "the later run had no teardown";
    return NULL;
}

/* Where each finding goes. */
struct lists {
    struct viz_node *added, *fixed, *unchecked, *changed, *unchanged;
    unsigned changed_count, unchanged_count;
    enum viz_severity worst; /* of what is new or has grown */
};

static struct lists add_lists(struct viz_node *document)
{
    static const struct viz_column columns[] = {
        {"kind", "kind"},
        {"signature", NULL},
        {"severity_before", "was"},
        {"severity_after", "is"},
        {"count_before", "before"},
        {"count_after", "after"},
        {"unit", "unit"},
        {"bytes_before", "bytes before"},
        {"bytes_after", "after"},
        {"site", "site"},
        {0},
    };
    struct lists lists = {.worst = VIZ_SEVERITY_NOTE};
    lists.added = viz_list(document, "new_findings", "New findings");
    lists.changed = viz_table(document, "changed_findings", "Changed findings", columns);
    lists.fixed = viz_list(document, "fixed_findings", "Fixed findings");
    lists.unchecked = viz_list(document, "unchecked_findings", "Not checked again");
    lists.unchanged = table_for(FOR_PROGRAMS, document, "unchanged_findings", NULL, columns);
    return lists;
}

static void add_pair(struct lists *lists, const struct finding *before, const struct finding *after)
{
    bool is_same = before->count == after->count && before->bytes == after->bytes &&
                   before->severity == after->severity;
    lists->unchanged_count += is_same;
    lists->changed_count += !is_same;
    if (after->count > before->count || after->bytes > before->bytes ||
        after->severity < before->severity)
        lists->worst = MIN(lists->worst, after->severity);
    VIZ_ROW(is_same ? lists->unchanged : lists->changed, viz_text(kind_table[after->kind].name),
            viz_text(after->signature), viz_text(viz_severity_name(before->severity)),
            viz_text(viz_severity_name(after->severity)), viz_count(before->count),
            viz_count(after->count), viz_text(after->unit), viz_bytes(before->bytes),
            viz_bytes(after->bytes), viz_frame(after->site));
}

/* It is fixed unless there is a `reason` why the later run's silence proves nothing. */
static void add_gone(const struct lists *lists, struct finding *finding, const char *reason)
{
    finding->reason = g_strdup(reason);
    struct viz_node *node = finding_show(finding, reason ? lists->unchecked : lists->fixed);
    node->emphasis = VIZ_MUTED;
    node->finding.fate = reason ? VIZ_UNCHECKED : VIZ_FIXED;
    if (reason)
        viz_field(node, "reason", NULL, viz_text(reason));
}

static char *tally_of(const struct lists *lists)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%u new, %u fixed, ", lists->added->children->len,
                    lists->fixed->children->len);
    if (lists->unchecked->children->len)
        g_string_append_printf(text, "%u not checked again, ", lists->unchecked->children->len);
    g_string_append_printf(text, "%u changed and %u unchanged", lists->changed_count,
                           lists->unchanged_count);
    return g_string_free(text, FALSE);
}

static enum viz_emphasis emphasis_of(const struct lists *lists)
{
    if (lists->worst == VIZ_SEVERITY_ERROR)
        return VIZ_GUILTY;
    if (lists->worst == VIZ_SEVERITY_WARNING || lists->unchecked->children->len)
        return VIZ_CAUTION;
    return lists->fixed->children->len ? VIZ_GOOD : VIZ_PLAIN;
}

/* Causes are gathered after the pairing, since only one of the runs may have had a snapshot. */
static struct findings *settled_findings(struct context *context)
{
    struct findings *findings = findings_new(context);
    findings_search(findings, context);
    findings_settle(findings);
    return findings;
}

/* Whole causes if no part of them has a partner, and else the parts that have none. */
static GPtrArray *unpaired(struct findings *findings, GHashTable *partners)
{
    causes_gather(findings);
    GPtrArray *alone = g_ptr_array_new();
    EACH_POINTER (struct finding, finding, findings->all) {
        bool is_paired = g_hash_table_contains(partners, finding);
        EACH_POINTER (struct finding, part, finding->parts)
            is_paired |= g_hash_table_contains(partners, part);
        if (!is_paired) {
            g_ptr_array_add(alone, finding);
            continue;
        }
        EACH_POINTER (struct finding, part, finding->parts)
            if (!g_hash_table_contains(partners, part) && !g_ptr_array_find(alone, part, NULL))
                g_ptr_array_add(alone, part);
    }
    return alone;
}

struct findings_change diff_findings(struct context *before, struct context *after,
                                     struct viz_node *document)
{
    struct lists lists = add_lists(document);
    if (before == after)
        return (struct findings_change){0};
    struct findings *old = settled_findings(before), *new = settled_findings(after);
    g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        pair_up(old->all, new->all, likeness, partners);
    EACH_POINTER (const struct finding, finding, new->all) {
        const struct finding *was = g_hash_table_lookup(partners, finding);
        if (was)
            add_pair(&lists, was, finding);
    }
    g_autoptr(GPtrArray) added = unpaired(new, partners);
    g_autoptr(GPtrArray) gone = unpaired(old, partners);
    EACH_POINTER (const struct finding, finding, added) {
        finding_show(finding, lists.added)->finding.fate = VIZ_NEW;
        lists.worst = MIN(lists.worst, finding->severity);
    }
    const char *doubt = why_less_was_seen(before, after);
    EACH_POINTER (struct finding, finding, gone) {
        const struct finding *judged = finding->parts->len ? finding->parts->pdata[0] : finding;
        add_gone(&lists, finding, why_unchecked(judged->kind, old, new) ?: doubt);
    }
    findings_free(old);
    findings_free(new);
    return (struct findings_change){tally_of(&lists), emphasis_of(&lists)};
}
