/* Parses a command's options and operands. */
#include "cli/options.h"

#include "input/spelling.h"

#include <getopt.h>
#include <string.h>

static const struct command_option output_options[] = {
    {.name = "format",
     .argument = "NAME",
     .help = "The output's format; by default, -o's extension, or text"},
    {.name = "output", .argument = "FILE", .help = "Write to FILE", .letter = 'o'},
    {.name = "verbose", .help = "In text, show all the evidence", .letter = 'v'},
    {.name = "source-root",
     .argument = "DIR",
     .help = "Write paths relative to DIR (default: the top of the checkout)"},
    {0},
};

static const struct command_option settings_options[] = {
    {.name = "policy", .argument = "FILE", .help = "Read suppressions, budgets and more from JSON"},
    {.name = "suppressions",
     .argument = "FILE",
     .help = "Read a suppression file of LeakSanitizer or valgrind",
     .repeats = true},
    {.name = "wrapper",
     .argument = "GLOB",
     .help = "Blame the callers of these functions",
     .repeats = true},
    {.name = "manifest",
     .argument = "FILE",
     .help = "Check the assets against a JSON manifest",
     .repeats = true},
    {.name = "platform",
     .argument = "NAME",
     .help = "Price the assets for a platform of the manifest"},
    {.name = "set",
     .argument = "NAME=VALUE",
     .help = "Set a threshold; `track help thresholds` lists them",
     .repeats = true},
    {0},
};

static const struct command_option teardown_options[] = {
    {.name = "no-teardown", .help = "The program leaves its objects alive at exit on purpose"},
    {0},
};

static const struct command_option help_options[] = {
    {.name = "help", .help = "Show this help", .letter = 'h'},
    {0},
};

GPtrArray *options_of(const struct command *command)
{
    bool takes_settings = command->read || command->takes_settings;
    const struct command_option *groups[] = {
        command->options,
        command->read ? output_options : NULL,
        takes_settings ? settings_options : NULL,
        command->recording_options,
        takes_settings || command->recording_options ? teardown_options : NULL,
        help_options,
    };
    GPtrArray *options = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        for (const struct command_option *option = groups[i]; option && option->name; option++)
            g_ptr_array_add(options, (void *)option);
    return options;
}

static bool add_value(struct invocation *invocation, const struct command_option *option,
                      const char *value, GError **error)
{
    GPtrArray *values = g_hash_table_lookup(invocation->options, option->name);
    if (values && option->argument && !option->repeats)
        return fail(error, "--%s is given twice", option->name);
    if (option->argument && (!value || !*value || g_str_has_prefix(value, "--")))
        return fail(error, "--%s needs a value: %s", option->name, option->argument);
    if (!values) {
        values = g_ptr_array_new();
        g_ptr_array_add(values, NULL);
        g_hash_table_insert(invocation->options, (void *)option->name, values);
    }
    g_ptr_array_insert(values, (int)values->len - 1, (void *)(value ? value : ""));
    return true;
}

/* Looks the word up itself: getopt takes abbreviations, which a later option could break. */
static const struct command_option *find_option(const GPtrArray *options, const char *word,
                                                int letter, GError **error)
{
    bool is_long = g_str_has_prefix(word, "--");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        if (!is_long && option->letter && option->letter == letter)
            return option;
        g_ptr_array_add(names, g_strconcat("--", option->name, NULL));
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    unsigned index;
    return spelling_find(name, (const char *const *)names->pdata, "option", &index, error)
               ? options->pdata[index]
               : NULL;
}

/* Leaves optind at the first word after "--", or at the program. */
static bool parse_words(struct invocation *invocation, int argc, char **argv, GError **error)
{
    enum { OPERAND = 1 };
    g_autoptr(GPtrArray) options = options_of(invocation->command);
    g_autofree struct option *longs = g_new0(struct option, options->len + 1);
    g_autoptr(GString) letters =
        g_string_new(invocation->command->program == PROGRAM_ALWAYS ? "+:" : "-:");
    for (unsigned i = 0; i < options->len; i++) {
        const struct command_option *option = options->pdata[i];
        longs[i] = (struct option){.name = option->name, .has_arg = option->argument != NULL};
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->argument ? ":" : "");
    }

    optind = 0;
    for (int at = 1, code; (code = getopt_long(argc, argv, letters->str, longs, NULL)) != -1;
         at = optind) {
        if (code == OPERAND) {
            g_ptr_array_add(invocation->operands, optarg);
            continue;
        }
        bool is_wrong = code == '?' || code == ':';
        const struct command_option *option =
            find_option(options, argv[at], is_wrong ? optopt : code, error);
        if (option && code == '?')
            return fail(error, "--%s takes no value", option->name);
        if (!option || !add_value(invocation, option, is_wrong ? NULL : optarg, error))
            return false;
    }
    return true;
}

bool options_parse(struct invocation *invocation, int argc, char **argv, GError **error)
{
    const struct command *command = invocation->command;
    if (!parse_words(invocation, argc, argv, error))
        return false;
    if (command->program != PROGRAM_NEVER && optind < argc)
        invocation->program = argv + optind;
    for (int i = optind; command->program == PROGRAM_NEVER && i < argc; i++)
        g_ptr_array_add(invocation->operands, argv[i]);

    if (invocation_option(invocation, "help"))
        return true;
    if (invocation->operands->len > command->max_operands)
        return fail(error, "unexpected argument \"%s\"",
                    invocation_operand(invocation, command->max_operands));
    if (invocation->operands->len < command->min_operands ||
        (command->program == PROGRAM_ALWAYS && !invocation->program))
        return fail(error, "too few arguments; usage: track %s %s", command->name,
                    command->operands);
    return true;
}
