/* Prints help from the command table. */
#include "cli/help.h"

#include "cli/options.h"
#include "cli/output.h"

static void put_examples(FILE *file, const char *examples)
{
    g_auto(GStrv) lines = g_strsplit(examples, "\n", 0);
    fputs(lines[0] && lines[1] ? "\nExamples:\n" : "\nExample:\n", file);
    for (char **line = lines; *line; line++)
        fprintf(file, "  %s\n", *line);
}

void help_overview(FILE *file, const struct command *const *commands)
{
    fputs("Usage: track COMMAND [OPTION]...\n\n"
          "Finds the line that leaked a reference or memory, who holds it and what it costs.\n\n"
          "Commands:\n",
          file);
    for (; *commands; commands++)
        if ((*commands)->summary)
            fprintf(file, "  %-9s %s\n", (*commands)->name, (*commands)->summary);
    put_examples(file, "track run -o run.db -- ./game --level 1\ntrack report run.db");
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
        g_autofree const char **names = output_format_names(command);
        g_autofree char *list = g_strjoinv(", ", (char **)names);
        fprintf(file, "\nFormats: %s\n", list);
    }
    if (command->example)
        put_examples(file, command->example);
}

void help_thresholds(FILE *file)
{
    fputs("Thresholds and their defaults. Set one with --set NAME=VALUE or in the policy.\n", file);
    for (unsigned i = 0; i < THRESHOLD_LIMIT; i++) {
        const struct threshold_info *info = &threshold_table[i];
        fprintf(file, "\n  %s=", info->name);
        if (info->unit == UNIT_BYTES)
            fputs(VIZ_WORDS(viz_bytes((int64_t)info->fallback)), file);
        else if (info->unit == UNIT_DURATION)
            fputs(VIZ_WORDS(viz_duration((int64_t)info->fallback)), file);
        else
            fprintf(file, "%.10g", info->fallback);
        fprintf(file, "\n      %s\n", info->meaning);
    }
}
