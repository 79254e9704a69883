/* The hidden track complete, which answers the shell's completion from the command table. */
#include "cli/options.h"
#include "cli/output.h"
#include "commands/list.h"

#include <string.h>

/* The status that asks the shell to complete the recorded program's own command line. */
enum { EXIT_IN_PROGRAM = 3 };

static void offer(const char *typed, const char *prefix, const char *word, const char *suffix)
{
    g_autofree char *whole = g_strconcat(prefix, word, suffix, NULL);
    if (g_str_has_prefix(whole, typed))
        puts(whole);
}

static void offer_commands(const char *typed)
{
    for (const struct command *const *command = command_table; *command; command++)
        if ((*command)->summary)
            offer(typed, "", (*command)->name, "");
}

static void offer_values(const char *typed, const struct command *command,
                         const struct command_option *option)
{
    g_autofree const char **formats = output_format_names(command);
    const char *const *choices = option->choices;
    if (command->read && g_str_equal(option->name, "format"))
        choices = formats;
    for (; choices && *choices; choices++)
        offer(typed, "", *choices, "");
    for (unsigned i = 0; g_str_equal(option->name, "set") && i < THRESHOLD_LIMIT; i++)
        offer(typed, "", threshold_table[i].name, "=");
}

static const struct command_option *awaiting_value(const GPtrArray *options, const char *word)
{
    for (unsigned i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        char letter[] = {'-', option->letter, '\0'};
        if (option->argument &&
            (g_str_has_prefix(word, "--") ? g_str_equal(word + 2, option->name)
                                          : option->letter && g_str_equal(word, letter)))
            return option;
    }
    return NULL;
}

static int offer_arguments(const struct command *command, char **words, unsigned last)
{
    g_autoptr(GPtrArray) options = options_of(command);
    for (unsigned i = 1; i < last; i++)
        if (g_str_equal(words[i], "--"))
            return command->program == PROGRAM_NEVER ? 0 : EXIT_IN_PROGRAM;
    /* Bash splits "--format=js" into three words, and "--format=" into two. */
    bool at_equals = g_str_equal(words[last], "=");
    const char *before = words[last - 1 - (last > 1 && g_str_equal(words[last - 1], "="))];
    const struct command_option *option = awaiting_value(options, before);
    if (option)
        offer_values(at_equals ? "" : words[last], command, option);
    for (unsigned i = 0; !option && *words[last] == '-' && i < options->len; i++)
        offer(words[last], "--", ((const struct command_option *)options->pdata[i])->name, "");
    return 0;
}

static bool complete(struct invocation *invocation, G_GNUC_UNUSED GError **error)
{
    char **words = (char **)invocation->operands->pdata;
    unsigned last = invocation->operands->len - 1;
    const struct command *command = command_by_name(words[0], NULL);
    if (last == 0) {
        offer_commands(words[0]);
        offer(words[0], "", "help", "");
        if (*words[0] == '-') {
            offer(words[0], "--", "help", "");
            offer(words[0], "--", "version", "");
        }
    } else if (last == 1 && g_str_equal(words[0], "help")) {
        offer_commands(words[1]);
        offer(words[1], "", "thresholds", "");
    } else if (command) {
        invocation->status = offer_arguments(command, words, last);
    }
    return true;
}

const struct command command_complete = {
    .name = "complete",
    .operands = "-- WORD...",
    .description = "Internal: lists the ways to complete the last word of a track command line.",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .act = complete,
};
