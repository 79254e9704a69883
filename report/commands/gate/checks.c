/* What the gate asks of the runs themselves, apart from findings and budgets. */
#include "analyses/overview.h"
#include "commands/gate/gate.h"
#include "commands/gate/searches.h"
#include "config/policy/policy.h"

/* `context` is NULL for a check on all the records. */
G_GNUC_PRINTF(5, 6)
static void add_check(struct gate *gate, const struct context *context, const char *kind,
                      enum viz_outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    bool names_record = context && gate->invocation->contexts->len > 1;
    g_autofree char *name = g_strjoin(" of ", kind, names_record ? context->path : NULL, NULL);
    struct viz_node *check = viz_check(gate->checks, name, outcome, "%s", message);
    viz_field(check, "kind", NULL, viz_text(kind));
    viz_field(check, "record", NULL, viz_text(context ? context_kept_path(context) : NULL));
}

/* The last program that the first process executed. */
static const struct process_info *main_process(const struct context *context)
{
    const struct process_info *main = NULL;
    for (unsigned i = 0; i < context->processes->len; i++) {
        const struct process_info *process =
            &g_array_index(context->processes, struct process_info, i);
        if (!main || (process->pid == main->pid && main->ending == ENDING_EXEC))
            main = process;
    }
    return main;
}

static void check_command(struct gate *gate, struct context *context)
{
    const struct process_info *main = main_process(context);
    if (gate->command_status) {
        add_check(gate, context, "command", VIZ_FAILED, "%s ended with status %d", context->command,
                  gate->command_status);
    } else if (main && overview_has_failed(main)) {
        g_autofree char *how = overview_ending(context, main);
        add_check(gate, context, "command", VIZ_INCOMPLETE, "%s %s, so it may have stopped short",
                  context->command, how);
    }
}

static void check_gaps(struct gate *gate, struct context *context)
{
    g_autoptr(GPtrArray) gaps = overview_gaps(context);
    if (gaps->len == 0)
        return;
    g_ptr_array_add(gaps, NULL);
    g_autofree char *text = g_strjoinv("; ", (char **)gaps->pdata);
    add_check(gate, context, "record", VIZ_INCOMPLETE, "%s", text);
    gate->has_gaps = true;
}

static void check_requirements(struct gate *gate, const struct context *context)
{
    for (unsigned kind = 0; kind < KIND_LIMIT; kind++) {
        const char *why = gate->findings->why_unchecked[kind];
        if (gate->policy->is_required[kind] && (why || !gate->findings->checked[kind]))
            add_check(gate, context, kind_table[kind].name, VIZ_INCOMPLETE,
                      "this check is required, but %s", why ?: "the run gave it nothing to judge");
    }
}

void gate_check_record(struct gate *gate, struct context *context)
{
    unsigned earlier_checks = gate->checks->children->len;
    if (!invocation_option(gate->invocation, "ignore-status"))
        check_command(gate, context);
    check_gaps(gate, context);
    bool is_partial = gate->checks->children->len > earlier_checks;
    if (gate->baseline)
        g_ptr_array_add(gate->searches, search_new(context, gate->findings, is_partial));
    check_requirements(gate, context);
    gate->is_sampled |= context_is_sampled(context);
}

void gate_check_completeness(struct gate *gate)
{
    if (!gate->has_gaps)
        add_check(gate, NULL, "record", VIZ_PASSED, "%s without gaps%s",
                  VIZ_COUNTED(gate->invocation->contexts->len, "runs"),
                  gate->is_sampled ? "; only a sample was recorded, so figures are estimates" : "");
}

enum viz_outcome gate_checks_outcome(const struct gate *gate)
{
    enum viz_outcome worst = VIZ_PASSED;
    for (unsigned i = 0; i < gate->checks->children->len && worst != VIZ_FAILED; i++) {
        const struct viz_node *check = gate->checks->children->pdata[i];
        if (check->check.outcome != VIZ_PASSED)
            worst = check->check.outcome;
    }
    return worst;
}
