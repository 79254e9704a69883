/* The track command: finds the subcommand, runs it and writes its result. */
#include "cli/options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/settings.h"
#include "commands/help.h"
#include "commands/list.h"

#include <probe_set.h>
#include <stdlib.h>

static bool perform(struct invocation *invocation, GError **error)
{
    const struct command *command = invocation->command;
    if (invocation_option(invocation, "help")) {
        help_command(stdout, command);
        return true;
    }
    if (!settings_read(invocation, error))
        return false;
    if (command->act)
        return command->act(invocation, error);
    if (!output_prepare(invocation, error))
        return false;
    struct viz_node *document = command->read(invocation, error);
    bool done = document && invocation_check_records(invocation, error) &&
                output_document(invocation, document, error);
    viz_free(document);
    return done;
}

static int run_command(const struct command *command, int argc, char **argv, GError **error)
{
    struct invocation invocation = {
        .command = command,
        .operands = g_ptr_array_new(),
        .options =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .settings = settings_new(),
        .contexts = g_ptr_array_new_with_free_func((GDestroyNotify)context_close),
    };
    bool done = options_parse(&invocation, argc, argv, error) && perform(&invocation, error);
    progress_end();
    g_ptr_array_unref(invocation.contexts);
    settings_free(invocation.settings);
    g_hash_table_unref(invocation.options);
    g_ptr_array_unref(invocation.operands);
    g_free(invocation.source_root);
    probe_set_free(invocation.probes);
    return done ? invocation.status : command->failure_status ?: EXIT_BAD_INPUT;
}

static int show_help(const char *topic, GError **error)
{
    const struct command *command;
    if (!topic)
        help_overview(stdout);
    else if (g_str_equal(topic, "thresholds"))
        help_thresholds(stdout);
    else if ((command = command_by_name(topic, error)))
        help_command(stdout, command);
    else
        return EXIT_BAD_INPUT;
    return EXIT_SUCCESS;
}

/* For the recorder of a run that this command is part of; see libtrack/wire/recorder.h. */
bool track_command_is_gate;

static int dispatch(int argc, char **argv, GError **error)
{
    if (argc < 2) {
        help_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (g_str_equal(argv[1], "--version")) {
        puts("track " TRACK_VERSION_TEXT);
        return EXIT_SUCCESS;
    }
    if (g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, argv[1]))
        return show_help(argv[2], error);
    const struct command *command = command_by_name(argv[1], error);
    track_command_is_gate = command == &command_gate;
    return command ? run_command(command, argc - 1, argv + 1, error) : EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    int status = dispatch(argc, argv, &error);
    struct output standard = {.file = stdout};
    if (!error && !output_close(&standard, &error))
        status = EXIT_BAD_INPUT;
    if (error)
        say("%s", error->message);
    return status;
}
