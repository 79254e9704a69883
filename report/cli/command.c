/* What a command can ask of its invocation. */
#include "cli/command.h"

#include "cli/program_files.h"
#include "cli/progress.h"
#include "input/spelling.h"

const char *invocation_operand(const struct invocation *invocation, unsigned index)
{
    return index < invocation->operands->len ? invocation->operands->pdata[index] : NULL;
}

const char *const *invocation_values(const struct invocation *invocation, const char *name)
{
    static const char *const none[] = {NULL};
    const GPtrArray *values = g_hash_table_lookup(invocation->options, name);
    return values ? (const char *const *)values->pdata : none;
}

const char *invocation_option(const struct invocation *invocation, const char *name)
{
    return invocation_values(invocation, name)[0];
}

bool invocation_quantity(const struct invocation *invocation, const char *name, enum unit unit,
                         double *value, GError **error)
{
    const char *text = invocation_option(invocation, name);
    if (!text || quantity_parse(text, unit, value, error))
        return true;
    g_prefix_error(error, "--%s: ", name);
    return false;
}

bool invocation_choice(const struct invocation *invocation, const char *name,
                       const char *const *choices, unsigned *index, GError **error)
{
    const char *text = invocation_option(invocation, name);
    if (!text || spelling_find(text, choices, "value", index, error))
        return true;
    g_prefix_error(error, "--%s: ", name);
    return false;
}

struct context *invocation_open(struct invocation *invocation, const char *path, GError **error)
{
    progress_say("analysing %s", path);
    struct context *context = context_open(path, invocation->settings, error);
    if (context)
        g_ptr_array_add(invocation->contexts, context);
    /* `track run ./game` needs no dashes, so `track gate ./game` is an easy mistake. */
    if (!context && program_files_is_program(path)) {
        g_clear_error(error);
        set_error(error, "%s is a program, not a record; record it with: track %s -- %s", path,
                  invocation->command->program == PROGRAM_AFTER_DASHES ? invocation->command->name
                                                                       : "run",
                  path);
    }
    return context;
}

bool invocation_check_records(const struct invocation *invocation, GError **error)
{
    for (unsigned i = 0; i < invocation->contexts->len; i++) {
        const struct context *context = invocation->contexts->pdata[i];
        if (!record_check(context->record, error))
            return false;
    }
    return true;
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *printable = viz_printable(text);
    progress_end();
    fprintf(stderr, "track: %s\n", printable);
}
