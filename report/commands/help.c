/* Prints help from the command table. */
#include "commands/help.h"

#include "cli/options.h"
#include "cli/output.h"
#include "commands/list.h"

#include <string.h>

enum { HELP_COLUMN = 30, LAST_COLUMN = 80 };

/* Continues a line that has reached HELP_COLUMN, and wraps to that column. */
static void put_wrapped(FILE *file, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    int column = HELP_COLUMN + fprintf(file, "%s", words[0]);
    for (char **word = words + 1; *word; word++) {
        if (column + 1 + (int)strlen(*word) > LAST_COLUMN)
            column = fprintf(file, "\n%*s%s", HELP_COLUMN, "", *word) - 1;
        else
            column += fprintf(file, " %s", *word);
    }
    fputc('\n', file);
}

static void put_option(FILE *file, const struct command_option *option)
{
    char letter[] = {'-', option->letter, ',', '\0'};
    g_autofree char *usage = g_strdup_printf("  %3s --%s %s", option->letter ? letter : "",
                                             option->name, option->argument ?: "");
    g_autofree char *help = g_strconcat(option->help, option->repeats ? " (repeatable)" : "", NULL);
    fprintf(file, "%-*s ", HELP_COLUMN - 1, usage);
    put_wrapped(file, help);
}

static void put_examples(FILE *file, const char *examples)
{
    g_auto(GStrv) lines = g_strsplit(examples, "\n", 0);
    fputs(lines[0] && lines[1] ? "\nExamples:\n" : "\nExample:\n", file);
    for (char **line = lines; *line; line++)
        fprintf(file, "  %s\n", *line);
}

void help_overview(FILE *file)
{
    fputs("Usage: track COMMAND [OPTION]...\n\n" HELP_PURPOSE "\n\nCommands:\n", file);
    for (const struct command *const *commands = command_table; *commands; commands++)
        if ((*commands)->summary)
            fprintf(file, "  %-9s %s\n", (*commands)->name, (*commands)->summary);
    put_examples(file, HELP_EXAMPLE);
    fputs("\n`track COMMAND --help` describes a command; `track --version` gives the version.\n",
          file);
}

void help_command(FILE *file, const struct command *command)
{
    fprintf(file, "Usage: track %s [OPTION]... %s\n", command->name, command->operands);
    if (command->summary)
        fprintf(file, "\n%s.\n", command->summary);
    if (command->description)
        fprintf(file, "\n%s\n", command->description);

    fputs("\nOptions:\n", file);
    g_autoptr(GPtrArray) options = options_of(command);
    for (unsigned i = 0; i < options->len; i++)
        put_option(file, options->pdata[i]);
    if (command->read) {
        g_autofree char *list = output_format_list(command);
        fprintf(file, "\nFormats: %s\n", list);
    }
    if (command->example)
        put_examples(file, command->example);
}

struct viz_words help_threshold_default(enum threshold threshold)
{
    double value = threshold_table[threshold].fallback;
    switch (threshold_table[threshold].unit) {
    case UNIT_BYTES:
        return viz_words(viz_bytes((int64_t)value));
    case UNIT_DURATION:
        return viz_words(viz_duration((int64_t)value));
    default: {
        struct viz_words words;
        g_snprintf(words.text, sizeof words.text, "%g", value);
        return words;
    }
    }
}

void help_thresholds(FILE *file)
{
    fputs(HELP_THRESHOLDS "\n", file);
    for (unsigned i = 0; i < THRESHOLD_LIMIT; i++)
        fprintf(file, "\n  %s=%s\n      %s\n", threshold_table[i].name,
                help_threshold_default(i).text, threshold_table[i].meaning);
}
