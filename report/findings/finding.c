/* Makes, orders and shows findings. */
#include "findings/finding.h"

#include "config/policy/policy.h"
#include "core/arrays.h"
#include "core/site.h"
#include "core/tables.h"

static void finding_free(void *data)
{
    struct finding *finding = data;
    g_ptr_array_unref(finding->suspects);
    g_ptr_array_unref(finding->explains);
    g_ptr_array_unref(finding->explained_stacks);
    g_ptr_array_unref(finding->cycle_stacks);
    g_ptr_array_unref(finding->merged);
    g_ptr_array_unref(finding->folded);
    g_ptr_array_unref(finding->parts);
    viz_free(finding->holders);
    viz_free(finding->details);
    g_free(finding->message);
    g_free(finding->advice);
    g_free(finding->signature);
    g_free(finding->reason);
    g_free(finding);
}

struct findings *findings_new(const struct context *context)
{
    struct findings *findings = g_new0(struct findings, 1);
    findings->all = g_ptr_array_new_with_free_func(finding_free);
    findings->suppressed = g_ptr_array_new_with_free_func(finding_free);
    findings->replaced = g_ptr_array_new_with_free_func(finding_free);
    findings->evidence = g_ptr_array_new();
    findings->notes = g_ptr_array_new_with_free_func(g_free);
    findings->context = context;
    return findings;
}

void findings_free(struct findings *findings)
{
    g_ptr_array_unref(findings->all);
    g_ptr_array_unref(findings->suppressed);
    g_ptr_array_unref(findings->replaced);
    g_ptr_array_unref(findings->evidence);
    g_ptr_array_unref(findings->notes);
    for (unsigned kind = 0; kind < KIND_LIMIT; kind++)
        g_free(findings->why_unchecked[kind]);
    g_free(findings);
}

struct finding *findings_add(struct findings *findings, enum kind kind, uint32_t process,
                             const struct viz_stack *stack)
{
    static const struct viz_stack empty;
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){
        .kind = kind,
        .severity = kind_table[kind].severity,
        .unit = kind_table[kind].unit,
        .context = findings->context,
        .process = process,
        .stack = stack ? stack : &empty,
        .site = stack ? site_of(stack) : NULL,
        .suspects = g_ptr_array_new(),
        .explains = g_ptr_array_new(),
        .explained_stacks = g_ptr_array_new(),
        .cycle_stacks = g_ptr_array_new(),
        .parts = g_ptr_array_new(),
        .details = viz_section(NULL, NULL, NULL),
        .merged = g_ptr_array_new_with_free_func(finding_free),
        .folded = g_ptr_array_new_with_free_func(finding_free),
    };
    g_ptr_array_add(findings->all, finding);
    return finding;
}

void findings_note(struct findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(findings->notes, note, g_str_equal, NULL))
        g_ptr_array_add(findings->notes, g_steal_pointer(&note));
}

void findings_checked(struct findings *findings, enum kind kind)
{
    findings->checked[kind] = true;
}

void findings_unchecked(struct findings *findings, enum kind kind, const char *format, ...)
{
    if (findings->why_unchecked[kind])
        return;
    va_list arguments;
    va_start(arguments, format);
    findings->why_unchecked[kind] = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void finding_add_stack(struct finding *finding, const char *key, const char *label,
                       const struct viz_stack *stack)
{
    viz_field(finding->details, key, label, stack && stack->count ? viz_stack(stack) : viz_null());
}

char *findings_tally(const struct findings *findings)
{
    static const char *const nouns[] = {"errors", "warnings", "notes"};
    int64_t counts[G_N_ELEMENTS(nouns)] = {0};
    for (unsigned i = 0; i < findings->all->len; i++)
        counts[((const struct finding *)findings->all->pdata[i])->severity]++;
    GString *text = g_string_new(findings->all->len ? "" : "no findings");
    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++)
        if (counts[i])
            g_string_append_printf(text, "%s%s", text->len ? ", " : "",
                                   VIZ_COUNTED(counts[i], nouns[i]));
    if (findings->suppressed->len)
        g_string_append_printf(text, ", %u suppressed", findings->suppressed->len);
    return g_string_free(text, FALSE);
}

int finding_compare(const struct finding *a, const struct finding *b)
{
    bool a_is_mistake = kind_table[a->kind].traits & KIND_IS_MISTAKE;
    bool b_is_mistake = kind_table[b->kind].traits & KIND_IS_MISTAKE;
    return ORDER(a->severity, b->severity)       ?: ORDER(b_is_mistake, a_is_mistake)
           ?: ORDER(b->bytes, a->bytes)          ?: ORDER(b->count, a->count)
           ?: ORDER(a->kind, b->kind)            ?: g_strcmp0(a->signature, b->signature);
}

static int worst_first(const void *a, const void *b)
{
    return finding_compare(*(struct finding *const *)a, *(struct finding *const *)b);
}

void findings_sort(GPtrArray *findings)
{
    g_ptr_array_sort(findings, worst_first);
}

static bool outweighs_policy(const struct finding *folded, const struct finding *first)
{
    const struct policy *policy = first->context->settings->policy;
    return policy->sets_severity[first->kind] && !folded->suppression &&
           folded->severity < policy->severities[first->kind];
}

/* The finding's own figures have what was lost with it. */
static bool only_repeats(const struct finding *folded, const struct finding *finding)
{
    return folded->kind == KIND_LOST && folded->bytes <= finding->bytes;
}

static void show_related(const struct finding *folded, const struct finding *finding,
                         struct viz_node *list, struct viz_node *brief)
{
    g_autofree char *label = g_strconcat("also ", kind_table[folded->kind].name, NULL);
    struct viz_node *section = viz_section(list, NULL, label);
    bool sets_severity = outweighs_policy(folded, finding);
    section->shown = sets_severity                   ? VIZ_ALWAYS
                     : only_repeats(folded, finding) ? VIZ_NEVER
                                                     : VIZ_IN_FULL;
    if (section->shown == VIZ_IN_FULL)
        viz_field(brief, NULL, label, viz_text(folded->message));
    viz_paragraph(section, VIZ_PLAIN, "%s", folded->message);
    if (sets_severity)
        viz_paragraph(section, VIZ_CAUTION,
                      "This sets the severity: the policy lowers %s, but not %s.",
                      kind_table[finding->kind].name, kind_table[folded->kind].name);
    viz_field(section, "kind", NULL, viz_text(kind_table[folded->kind].name));
    viz_field(section, "severity", NULL, viz_text(viz_severity_name(folded->severity)));
    viz_field(section, "message", NULL, viz_text(folded->message));
    viz_field(section, "count", NULL, viz_count(folded->count));
    viz_field(section, "unit", NULL, viz_text(folded->unit));
    viz_field(section, "bytes", NULL, viz_bytes(folded->bytes));
    viz_field(section, "site", NULL, viz_frame(folded->site));
    struct viz_node *evidence = viz_section(section, NULL, NULL);
    evidence->shown = VIZ_IN_FULL;
    viz_add(evidence, folded->details);
}

/* The evidence of the same cause under later kinds. A cause sums up the growth of its parts. */
static void show_folded(const struct finding *finding, struct viz_node *node)
{
    struct viz_node *list = viz_list(node, "related", NULL);
    struct viz_node *brief = viz_section(node, NULL, NULL);
    brief->shown = VIZ_IN_BRIEF;
    EACH_POINTER (const struct finding, folded, finding->folded)
        show_related(folded, finding->parts->len ? finding->parts->pdata[0] : finding, list, brief);
    EACH_POINTER (const struct finding, part, finding->parts)
        EACH_POINTER (const struct finding, folded, part->folded)
            if (folded->kind != KIND_STAIR_STEP)
                show_related(folded, part, list, brief);
}

static void show_parts(const struct finding *finding, struct viz_node *node)
{
    static const struct viz_column columns[] = {{"signature", NULL},
                                                {"kind", NULL},
                                                {"severity", NULL},
                                                {"count", NULL},
                                                {"bytes", NULL},
                                                {"site", NULL},
                                                {0}};
    struct viz_node *table = table_for(FOR_PROGRAMS, node, "parts", NULL, columns);
    g_autoptr(GString) others = g_string_new(NULL);
    EACH_POINTER (const struct finding, part, finding->parts) {
        VIZ_ROW(table, viz_text(part->signature), viz_text(kind_table[part->kind].name),
                viz_text(viz_severity_name(part->severity)), viz_count(part->count),
                viz_bytes(part->bytes), viz_frame(part->site));
        if (part != finding->parts->pdata[0])
            g_string_append_printf(others, "%s%s", others->len ? ", " : "", part->signature);
    }
    struct viz_node *further =
        viz_field(node, NULL, "further signatures", viz_text(others->len ? others->str : NULL));
    further->emphasis = VIZ_MUTED;
    further->shown = VIZ_IN_FULL;
}

const char *confidence_name(enum confidence confidence)
{
    static const char *const names[] = {"exact", "inferred", "ambiguous"};
    return names[confidence];
}

struct viz_node *finding_show(const struct finding *finding, struct viz_node *list)
{
    struct viz_finding shown = {
        .kind = kind_table[finding->kind].name,
        .meaning = kind_table[finding->kind].meaning,
        .severity = finding->severity,
        .confidence = confidence_name(finding->confidence),
        .signature = finding->signature,
        .message = finding->message,
        .advice = finding->advice,
        .unit = finding->unit,
        .count = finding->count,
        .bytes = finding->bytes,
        .has_estimated_bytes = finding->has_estimated_bytes,
        .site = finding->site,
        .release_site = finding->release_site,
        .release_label = kind_table[finding->kind].release_label,
        .suspects = {finding->suspects->len, (const struct viz_frame **)finding->suspects->pdata},
        .stack = *finding->stack,
        .outcome = finding->outcome,
        .reason = finding->reason,
        .program = context_process(finding->context, finding->process)->executable,
    };
    struct viz_node *node = viz_finding(list, &shown);
    viz_field(node, "type", NULL, viz_text(finding->own_type ?: finding->type));
    viz_field(node, "key", NULL, viz_text(finding->key));
    viz_field(node, "tag", NULL, viz_text(finding->tag));
    viz_field(node, "pool", NULL, viz_text(finding->pool));
    viz_field(node, "process", NULL, viz_id(finding->process));
    viz_field(node, "pid", NULL, viz_id(context_process(finding->context, finding->process)->pid));
    if (finding->holders)
        viz_add(node, finding->holders);
    else
        viz_list(node, "path", NULL);
    viz_add(node, finding->details);
    show_folded(finding, node);
    show_parts(finding, node);
    return node;
}
