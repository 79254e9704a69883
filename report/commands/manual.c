/* The hidden track manual, which `make install` runs: man pages from the command table. */
#include "cli/options.h"
#include "cli/output.h"
#include "commands/help.h"
#include "commands/list.h"

#include <string.h>

static void put_roff(FILE *file, const char *text)
{
    fputs("\\&", file); /* or a leading dot would start a request */
    for (; *text; text++) {
        const char *escape = *text == '\\'   ? "\\e"
                             : *text == '-'  ? "\\-"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                             : *text == '\n' ? "\n\\&"
                                             : NULL;
        if (escape)
            fputs(escape, file);
        else
            fputc(*text, file);
    }
}

/* Like printf, for a format whose only conversion is %s, which is escaped. */
G_GNUC_PRINTF(2, 3)
static void put(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strstr(format, "%s")); format = mark + strlen("%s")) {
        fwrite(format, 1, (size_t)(mark - format), file);
        put_roff(file, va_arg(arguments, const char *));
    }
    va_end(arguments);
    fputs(format, file);
}

static void put_head(FILE *file, const char *name, const char *summary)
{
    g_autofree char *title = g_ascii_strup(name, -1);
    fprintf(file, ".TH %s 1 \"\" \"libtrack " TRACK_VERSION_TEXT "\"\n.nh\n.ad l\n", title);
    fprintf(file, ".SH NAME\n%s \\- %c%s\n", name, g_ascii_tolower(*summary), summary + 1);
}

static void put_command(FILE *file, const char *name, const struct command *command)
{
    put_head(file, name, command->summary);
    put(file, ".SH SYNOPSIS\n\\fBtrack %s\\fR [\\fIOPTION\\fR]... %s\n", command->name,
        command->operands);
    put(file, ".SH DESCRIPTION\n%s.\n", command->summary);
    if (command->description)
        put(file, ".PP\n%s\n", command->description);
    fputs(".SH OPTIONS\n", file);
    g_autoptr(GPtrArray) options = options_of(command);
    for (unsigned i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        fputs(".TP\n", file);
        if (option->letter)
            fprintf(file, "\\fB\\-%c\\fR, ", option->letter);
        put(file, "\\fB\\-\\-%s\\fR \\fI%s\\fR\n%s%s.\n", option->name, option->argument ?: "",
            option->help, option->repeats ? " (repeatable)" : "");
    }
    if (command->read) {
        g_autofree char *formats = output_format_list(command);
        put(file, ".SH FORMATS\n%s\n", formats);
    }
    if (command->example)
        put(file, ".SH EXAMPLES\n.nf\n%s\n.fi\n", command->example);
    fputs(".SH SEE ALSO\n.BR track (1)\n", file);
}

static void put_environment(FILE *file)
{
    static const char *const variables[][2] = {
        {"TRACK_OUTPUT", "A program that is linked with libtrack records to this file"},
        {"TRACK_COMMAND", "The track command that such a program starts"},
        {"TRACK_DEBUG_PATH", "Folders to search for separate debug files, between colons"},
        {"TRACK_CLOCK", "With monotonic, events are ordered by the kernel's clock"},
        {"TRACK_PROBE_INTERPOSE", "With 1, probes do not change the program's code"},
        {"NO_COLOR", "Turns off colour, which is otherwise used on a terminal"},
    };
    fputs(".SH ENVIRONMENT\n", file);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        put(file, ".TP\n.B %s\n%s.\n", variables[i][0], variables[i][1]);
}

static void put_overview(FILE *file)
{
    put_head(file, "track", "Find leaked references and memory");
    put(file, ".SH SYNOPSIS\n\\fBtrack\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]...\n"
              ".br\n\\fBtrack\\fR \\fB\\-\\-help\\fR | \\fB\\-\\-version\\fR\n");
    put(file, ".SH DESCRIPTION\n%s\n.SH COMMANDS\n", HELP_PURPOSE);
    for (const struct command *const *command = command_table; *command; command++)
        if ((*command)->summary)
            put(file, ".TP\n\\fBtrack\\-%s\\fR(1)\n%s.\n", (*command)->name, (*command)->summary);
    put(file, ".SH THRESHOLDS\n%s\n", HELP_THRESHOLDS);
    for (unsigned i = 0; i < THRESHOLD_LIMIT; i++)
        put(file, ".TP\n\\fB%s\\fR=%s\n%s.\n", threshold_table[i].name,
            help_threshold_default(i).text, threshold_table[i].meaning);
    put_environment(file);
    put(file, ".SH EXAMPLES\n.nf\n%s\n.fi\n.SH SEE ALSO\n.BR libtrack (3)\n", HELP_EXAMPLE);
}

static bool write_page(const char *folder, const struct command *command, GError **error)
{
    g_autofree char *name = g_strjoin("-", "track", command ? command->name : NULL, NULL);
    g_autofree char *path = g_strconcat(folder, "/", name, ".1", NULL);
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    if (command)
        put_command(output.file, name, command);
    else
        put_overview(output.file);
    return output_close(&output, error);
}

static bool manual(struct invocation *invocation, GError **error)
{
    const char *folder = invocation_operand(invocation, 0);
    for (const struct command *const *command = command_table; *command; command++)
        if ((*command)->summary && !write_page(folder, *command, error))
            return false;
    return write_page(folder, NULL, error);
}

const struct command command_manual = {
    .name = "manual",
    .operands = "DIR",
    .description = "Internal: writes the man pages of the commands into DIR.",
    .min_operands = 1,
    .max_operands = 1,
    .act = manual,
};
