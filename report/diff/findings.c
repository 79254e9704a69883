/* Pairs findings by signature, allowing for the numbers in it, which shift as lines are fixed. */
#include "diff/findings.h"

#include "core/arrays.h"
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

static void add_changed(struct viz_node *table, const struct finding *before,
                        const struct finding *after)
{
    VIZ_ROW(table, viz_text(kind_table[after->kind].name), viz_text(after->signature),
            viz_text(viz_severity_name(before->severity)),
            viz_text(viz_severity_name(after->severity)), viz_count(before->count),
            viz_count(after->count), viz_text(after->unit), viz_bytes(before->bytes),
            viz_bytes(after->bytes), viz_frame(after->site));
}

/* Why the later run's silence about a finding proves nothing, or NULL. */
static const char *why_unseen(const struct finding *finding, const struct findings *before,
                              const struct findings *after)
{
    if (!(kind_table[finding->kind].traits & KIND_IS_OPTIONAL) || !before->checked[finding->kind] ||
        after->checked[finding->kind])
        return NULL;
    return after->why_unchecked[finding->kind] ?: "the later run was not checked for this";
}

char *diff_findings(struct context *before, struct context *after, struct viz_node *document)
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
    struct findings *old = findings_of(before), *new = findings_of(after);
    g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        pair_up(old->all, new->all, likeness, partners);

    struct viz_node *added = viz_list(document, "new_findings", "New findings");
    struct viz_node *fixed = viz_list(document, "fixed_findings", "Fixed findings");
    struct viz_node *unseen = viz_list(document, "unchecked_findings", "Not checked again");
    struct viz_node *table = viz_table(document, "changed_findings", "Changed findings", columns);
    unsigned changed = 0, unchanged = 0;
    EACH_POINTER (const struct finding, finding, new->all) {
        const struct finding *was = g_hash_table_lookup(partners, finding);
        if (!was) {
            finding_show(finding, added);
        } else if (was->count == finding->count && was->bytes == finding->bytes &&
                   was->severity == finding->severity) {
            unchanged++;
        } else {
            add_changed(table, was, finding);
            changed++;
        }
    }
    EACH_POINTER (struct finding, finding, old->all) {
        if (g_hash_table_contains(partners, finding))
            continue;
        finding->reason = g_strdup(why_unseen(finding, old, new));
        finding_show(finding, finding->reason ? unseen : fixed)->emphasis = VIZ_MUTED;
    }
    viz_field(document, "unchanged_findings", NULL, viz_count(unchanged));
    findings_free(old);
    findings_free(new);
    return g_strdup_printf("%u new, %u fixed, %u changed and %u unchanged", added->children->len,
                           fixed->children->len, changed, unchanged);
}
