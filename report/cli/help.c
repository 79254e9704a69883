/* Prints help from the command table. */
#include "cli/help.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output.h"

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
    for (unsigned i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        char letter[] = {'-', option->letter, ',', '\0'};
        g_autofree char *usage = g_strjoin(" ", option->name, option->argument, NULL);
        fprintf(file, "  %3s --%-21s %s%s\n", option->letter ? letter : "", usage, option->help,
                option->repeats ? " (repeatable)" : "");
    }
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
        g_snprintf(words.text, sizeof words.text, "%.10g", value);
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
