/* The shell, make and the other programs of the system that a test run uses are not under test. */
#include "core/arrays.h"
#include "core/installed.h"
#include "finders/list.h"
#include "finders/system_programs.sql.h"

/* Another track has judged a program of the user's in our place. */
static bool is_system_program(const char *executable)
{
    return is_system_file(executable) && !g_str_equal(file_name_of(executable), "track");
}

static bool has_users_code(const struct viz_stack *stack, const char *executable)
{
    for (size_t i = 0; i < stack->count; i++) {
        const struct viz_frame *frame = stack->frames[i];
        if (frame->module && frame_owner(frame) != OWNER_RUNTIME &&
            !is_system_file(frame->module) && !is_installed_library(frame, executable))
            return true;
    }
    return false;
}

static bool involves_users_code(const struct finding *finding, const char *executable)
{
    EACH_POINTER (const struct viz_stack, stack, finding->explained_stacks)
        if (has_users_code(stack, executable))
            return true;
    return has_users_code(finding->stack, executable);
}

/* Such as an interpreter with an extension module. */
static void add_hosts_of_users_code(struct context *context, GHashTable *judged)
{
    EACH_ROW (row, sql_stacks(context->record)) {
        const char *executable = context_process(context, (uint32_t)row->process)->executable;
        if (!g_hash_table_contains(judged, executable) &&
            has_users_code(context_stack(context, row->stack), executable))
            g_hash_table_add(judged, (void *)executable);
    }
}

/* Of `sh -c date`, that is date. */
static void add_those_that_start_no_other(const struct context *context, GHashTable *judged)
{
    g_autoptr(GHashTable) starters = g_hash_table_new(NULL, NULL);
    const GArray *processes = context->processes;
    for (unsigned i = 0; i < processes->len; i++) {
        const struct process_info *process = &g_array_index(processes, struct process_info, i);
        const char *parent = context_process(context, process->parent)->executable;
        if (parent != process->executable)
            g_hash_table_add(starters, (void *)parent);
    }
    for (unsigned i = 0; i < processes->len; i++) {
        const char *executable = g_array_index(processes, struct process_info, i).executable;
        if (!g_hash_table_contains(starters, executable))
            g_hash_table_add(judged, (void *)executable);
    }
}

/* The executables that the run is about. If there are none, all are judged. */
static GHashTable *programs_to_judge(struct context *context)
{
    GHashTable *judged = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < context->processes->len; i++) {
        const char *executable =
            g_array_index(context->processes, struct process_info, i).executable;
        if (!is_system_program(executable))
            g_hash_table_add(judged, (void *)executable);
    }
    if (!g_hash_table_size(judged))
        add_hosts_of_users_code(context, judged);
    if (!g_hash_table_size(judged))
        add_those_that_start_no_other(context, judged);
    return judged;
}

static char *describe(const struct finding *finding)
{
    return g_strdup_printf("%s leaked %s in all: %s", file_name_of(finding->bystander),
                           VIZ_COUNTED(finding->count, finding->unit),
                           VIZ_WORDS(viz_bytes(finding->bytes)));
}

void excuse_system_programs(struct context *context, struct findings *findings)
{
    g_autoptr(GHashTable) judged = NULL;
    EACH_POINTER (struct finding, finding, findings->all) {
        const char *executable = context_process(context, finding->process)->executable;
        bool is_leak = kind_table[finding->kind].traits & KIND_IS_LEAK;
        if (finding->context != context || (!is_leak && finding->kind != KIND_FRAGMENTATION) ||
            finding->severity == VIZ_SEVERITY_NOTE || !is_system_program(executable) ||
            involves_users_code(finding, executable))
            continue;
        judged = judged ?: programs_to_judge(context);
        if (!g_hash_table_size(judged) || g_hash_table_contains(judged, executable))
            continue;
        finding->severity = VIZ_SEVERITY_NOTE;
        if (!is_leak)
            continue;
        finding->bystander = executable;
        finding->describe = describe;
        g_free(finding->advice);
        finding->advice = g_strdup_printf(
            "This is a leak of %s, a program of the system. To judge it, run it alone.",
            executable);
    }
}
