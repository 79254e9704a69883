/* Opens the gate's records, or records its command. */
#include "commands/gate/subjects.h"

#include "cli/output.h"
#include "commands/run/recording.h"
#include "config/probes/builtin.h"
#include "config/probes/probe_file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <unistd.h>

static bool open_records(struct invocation *invocation, GError **error)
{
    for (const struct command_option *option = recording_options; option->name; option++)
        if (invocation_option(invocation, option->name))
            return fail(error, "--%s works only with -- COMMAND", option->name);
    if (invocation_option(invocation, "record"))
        return fail(error, "--record works only with -- COMMAND");

    /* A test suite leaves hundreds of records, and each stays open. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    for (unsigned i = 0; i < invocation->operands->len; i++)
        if (!invocation_open(invocation, invocation_operand(invocation, i), error))
            return false;
    return true;
}

/* The program's output must not end up in the middle of JSON or XML. */
static bool needs_output_to_itself(const struct invocation *invocation)
{
    return output_is_standard(invocation_option(invocation, "output")) &&
           invocation->format != viz_formats;
}

static bool add_probes(struct invocation *invocation, const struct more_probes *more,
                       GError **error)
{
    struct probe_set *set = invocation->probes = invocation->probes ?: probe_set_new();
    unsigned asked_for = set->probes->len;
    /* Every program loads the C library, so that says nothing about its descriptors. */
    for (const struct builtin_probe *builtin = builtin_probes; builtin->name; builtin++)
        if (!g_str_equal(builtin->name, "fd") && !probe_file_add(set, builtin->name, error))
            return false;
    for (unsigned i = asked_for; i < set->probes->len; i++)
        ((struct probe *)set->probes->pdata[i])->is_optional = true;
    return (!more->file || probe_file_add(set, more->file, error)) && probe_set_check(set, error);
}

struct context *subjects_record(struct invocation *invocation, const char *path,
                                const struct more_probes *more, int *status, GError **error)
{
    struct collector_options options = {.output = path};
    g_clear_pointer(&invocation->probes, probe_set_free);
    if (!recording_configure(invocation, &options, error))
        return NULL;
    if (more && !add_probes(invocation, more, error))
        return NULL;
    options.probes = invocation->probes;
    int output = needs_output_to_itself(invocation)
                     ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                     : -1;
    if (output >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    g_autoptr(GError) failure = NULL;
    struct collector_outcome outcome = collector_run(&options, invocation->program, &failure);
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        close(output);
    }
    /* The collector's own failure shows as a gap, and is not the command's. */
    *status = failure && outcome.status == COLLECTOR_EXIT_FAILED ? 0 : outcome.status;
    if (!outcome.has_record) {
        set_error(error, "%s", failure ? failure->message : "nothing was recorded");
        return NULL;
    }
    if (failure)
        say("%s", failure->message);
    return invocation_open(invocation, path, error);
}

void subjects_remove_folder(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

bool subjects_open(struct invocation *invocation, int *status, GError **error)
{
    *status = 0;
    if (!invocation->program == !invocation->operands->len)
        return fail(error, "give either records or -- COMMAND; usage: track gate %s",
                    invocation->command->operands);
    if (!invocation->program)
        return open_records(invocation, error);
    const char *kept = invocation_option(invocation, "record");
    if (kept)
        return subjects_record(invocation, kept, NULL, status, error) != NULL;

    g_autofree char *folder = g_dir_make_tmp("track-gate-XXXXXX", error);
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "run.db", NULL);
    struct context *context = subjects_record(invocation, path, NULL, status, error);
    subjects_remove_folder(folder);
    if (context)
        context->is_temporary = true;
    return context != NULL;
}
