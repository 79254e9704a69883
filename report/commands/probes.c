/* track probes: lists the built-in probes, prints one, or checks a file. */
#include "commands/list.h"
#include "config/probes/builtin.h"
#include "config/probes/probe_file.h"

#include <errno.h>

static void describe(const struct probe *probe)
{
    g_autofree char *name = viz_printable(probe->name);
    g_autofree char *summary = viz_printable(probe->summary ?: "a valid probe file");
    printf("%-10s %s\n", name, summary);
}

static bool show(struct probe_set *set, const char *name, GError **error)
{
    const struct builtin_probe *builtin = builtin_probe_find(name);
    const struct probe *probe = probe_file_add(set, name, error);
    if (builtin)
        fputs(builtin->text, stdout);
    else if (probe)
        describe(probe);
    return probe;
}

static bool list(struct probe_set *set, GError **error)
{
    for (const struct builtin_probe *builtin = builtin_probes; builtin->name; builtin++) {
        const struct probe *probe = probe_file_add(set, builtin->name, error);
        if (!probe)
            return false;
        describe(probe);
    }
    return true;
}

static bool probes(struct invocation *invocation, GError **error)
{
    struct probe_set *set = invocation->probes = probe_set_new();
    const char *name = invocation_operand(invocation, 0);
    if (!(name ? show(set, name, error) : list(set, error)))
        return false;
    return fflush(stdout) == 0 || fail(error, "cannot write the output: %s", g_strerror(errno));
}

const struct command command_probes = {
    .name = "probes",
    .operands = "[NAME|FILE]",
    .summary = "List the built-in probes, print one, or check a probe file",
    .description =
        "A probe lets track run --probe follow a library's references and handles in an\n"
        "unmodified program. A built-in probe's text is a good start for your own.",
    .example = "track probes\ntrack probes cairo\ntrack probes mylib.json",
    .max_operands = 1,
    .act = probes,
};
