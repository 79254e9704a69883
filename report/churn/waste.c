/* Runs the finders of waste in the order of their kinds, and starts their commands' documents. */
#include "churn/waste.h"

#include "core/site.h"
#include "findings/finders.h"
#include "run/overview.h"

enum { DEFAULT_LIMIT = 10, MOST_CAUSES = 1000 };

static void search(const GPtrArray *histories, struct findings *findings, unsigned kinds)
{
    static const struct {
        enum kind kind;
        void (*find)(const struct history *history, struct findings *findings);
    } finders[] = {
        {KIND_RELOAD_CHURN, find_reload_churn},
        {KIND_ACQUIRE_STORM, find_storms},
        {KIND_BURST, find_bursts},
        {KIND_DUPLICATE_LOAD, find_duplicates},
        {KIND_SCENE_OVERLAP, find_scene_overlap},
        {KIND_LOAD_HEALTH, find_load_trouble},
    };
    for (unsigned i = 0; i < histories->len; i++)
        for (size_t k = 0; k < G_N_ELEMENTS(finders); k++)
            if (kinds & KIND_BIT(finders[k].kind))
                finders[k].find(histories->pdata[i], findings);
}

void find_waste(struct context *context, struct findings *findings)
{
    g_autoptr(GPtrArray) histories = histories_load(context);
    search(histories, findings, ~0U);
}

bool stack_is_within(const struct viz_stack *inner, const struct viz_stack *outer,
                     const struct viz_frame *site)
{
    for (size_t depth = 1; depth <= MIN(inner->count, outer->count); depth++) {
        const struct viz_frame *a = inner->frames[inner->count - depth];
        const struct viz_frame *b = outer->frames[outer->count - depth];
        if (b == site)
            return a == b || (a->function && g_strcmp0(a->function, b->function) == 0);
        if (a != b)
            return false;
    }
    return false;
}

/* A load's malloc and its annotation are neighbours, unless their function is the whole program. */
static bool led_to(const struct finding *cause, const struct finding *effect)
{
    if (!cause->site)
        return false;
    return stack_has(effect->stack, cause->site) ||
           (!(cause->type && effect->type && cause->kind == KIND_BURST) &&
            cause->site == site_of(cause->stack) && g_strcmp0(cause->site->function, "main") != 0 &&
            stack_is_within(effect->stack, cause->stack, cause->site));
}

void waste_fold(struct findings *findings, const struct finding *effect, unsigned kinds)
{
    unsigned count = findings->all->len;
    for (unsigned i = count - MIN(count, MOST_CAUSES); i < count && effect->site; i++) {
        struct finding *cause = findings->all->pdata[i];
        if (kinds & KIND_BIT(cause->kind) && cause->context == effect->context &&
            cause->process == effect->process && led_to(cause, effect))
            g_ptr_array_add(cause->explains, (void *)effect->site);
    }
}

void waste_fold_into_leak(struct findings *findings, const struct finding *effect,
                          bool outlived_teardown)
{
    struct finding *best = NULL;
    for (unsigned i = 0; i < MIN(findings->all->len, MOST_CAUSES); i++) {
        struct finding *leak = findings->all->pdata[i];
        if (!(kind_table[leak->kind].traits & KIND_IS_LEAK) || !leak->type ||
            leak->severity == VIZ_SEVERITY_NOTE || leak->context != effect->context ||
            leak->process != effect->process)
            continue;
        if (g_strcmp0(leak->type, effect->type) == 0 || (!best && outlived_teardown))
            best = leak;
    }
    if (best && effect->site)
        g_ptr_array_add(best->explains, (void *)effect->site);
}

const struct command_option waste_options[] = {
    {.name = "limit", .argument = "N", .help = "Show N rows of a table (default: 10); 0 lists all"},
    {0},
};

bool waste_page_open(struct waste_page *page, struct invocation *invocation, unsigned kinds,
                     GError **error)
{
    double limit = DEFAULT_LIMIT;
    if (!invocation_quantity(invocation, "limit", UNIT_COUNT, &limit, error))
        return false;
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context)
        return false;
    *page = (struct waste_page){context, histories_load(context), viz_document(NULL),
                                limit > 0 && limit < G_MAXINT ? (unsigned)limit : G_MAXINT};
    overview_show_brief(context, viz_section(page->document, "run", NULL));

    struct findings *findings = findings_new(context);
    search(page->histories, findings, kinds);
    findings_settle(findings);
    struct viz_node *list = viz_list(page->document, "findings", NULL);
    for (unsigned i = 0; i < findings->all->len; i++)
        finding_show(findings->all->pdata[i], list);
    g_autofree char *tally = findings_tally(findings);
    viz_paragraph(page->document, findings->all->len ? VIZ_CAUTION : VIZ_PLAIN, "%c%s.",
                  g_ascii_toupper(*tally), tally + 1)
        ->role = VIZ_VERDICT;
    findings_free(findings);
    return true;
}

struct viz_node *waste_page_process(const struct waste_page *page, struct viz_node *list,
                                    const struct history *history)
{
    const struct process_info *process = context_process(page->context, history->process);
    g_autofree char *label =
        g_strdup_printf("Process %" G_GINT64_FORMAT ": %s", process->pid, process->command);
    struct viz_node *section =
        viz_section(list, NULL, page->context->processes->len > 1 ? label : NULL);
    viz_field(section, "process", NULL, viz_id(history->process));
    viz_field(section, "pid", NULL, viz_id(process->pid));
    viz_field(section, "frames", NULL, viz_count(history->frames->count));
    viz_field(section, "estimated", NULL, viz_flag(history->is_partial));
    if (history->is_partial)
        viz_paragraph(
            section, VIZ_MUTED,
            "Not every stay of each asset was kept, so gaps, cures and the peak of assets "
            "are estimates. Totals are exact.");
    return section;
}

void waste_page_omitted(const struct waste_page *page, struct viz_node *section, unsigned rows)
{
    if (rows > page->limit)
        viz_paragraph(section, VIZ_MUTED, "%s; --limit 0 lists all.",
                      VIZ_COUNTED(rows - page->limit, "more rows"));
}
