/* Says why a record cannot vouch for its program. */
#include "gate/checks.h"

#include "policy/policy.h"
#include "run/overview.h"

G_GNUC_PRINTF(4, 5)
static void add_doubt(struct viz_node *checks, const char *topic, const char *name,
                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *label = name ? g_strconcat(topic, " of ", name, NULL) : g_strdup(topic);
    viz_check(checks, label, VIZ_INCOMPLETE, "%s", message);
}

bool check_gaps(struct context *context, const char *name, struct viz_node *checks)
{
    g_autoptr(GPtrArray) gaps = overview_gaps(context);
    if (gaps->len == 0)
        return false;
    g_ptr_array_add(gaps, NULL);
    g_autofree char *text = g_strjoinv("; ", (char **)gaps->pdata);
    add_doubt(checks, "record", name, "%s", text);
    return true;
}

/* The last program that the first process executed. */
static const struct process_info *main_process(const struct context *context)
{
    const struct process_info *main = NULL;
    for (unsigned i = 0; i < context->processes->len; i++) {
        const struct process_info *process =
            &g_array_index(context->processes, struct process_info, i);
        if (!main || (process->pid == main->pid && g_str_equal(main->ending, "exec")))
            main = process;
    }
    return main;
}

bool check_ending(struct context *context, const char *name, struct viz_node *checks)
{
    const struct process_info *main = main_process(context);
    if (!main || !overview_has_failed(main))
        return false;
    g_autofree char *how = overview_ending(main);
    add_doubt(checks, "command", name, "%s %s, so it may have stopped short", context->command,
              how);
    return true;
}

void check_requirements(const struct findings *findings, const char *name, struct viz_node *checks)
{
    const struct policy *policy = findings->context->settings->policy;
    for (unsigned kind = 0; kind < KIND_LIMIT; kind++) {
        if (!policy->is_required[kind] ||
            (findings->checked[kind] && !findings->why_unchecked[kind]))
            continue;
        g_autofree char *topic = g_strdup_printf("required %s check", kind_table[kind].name);
        add_doubt(checks, topic, name, "%s",
                  findings->why_unchecked[kind] ?: "the run gave it nothing to judge");
    }
}

enum viz_outcome checks_outcome(const struct viz_node *checks)
{
    enum viz_outcome worst = VIZ_PASSED;
    for (unsigned i = 0; i < checks->children->len && worst != VIZ_FAILED; i++) {
        const struct viz_node *check = checks->children->pdata[i];
        if (check->check.outcome != VIZ_PASSED)
            worst = check->check.outcome;
    }
    return worst;
}
