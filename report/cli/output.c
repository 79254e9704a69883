/* Follows -o and --format, and writes a command's document. */
#include "cli/output.h"

#include "cli/program_files.h"
#include "cli/source_root.h"
#include "cli/terminal.h"
#include "config/policy/policy.h"
#include "input/spelling.h"

#include <sys/stat.h>
#include <unistd.h>

const char **output_format_names(const struct command *command)
{
    GPtrArray *names = g_ptr_array_new();
    for (const struct viz_format *format = viz_formats; format->name; format++)
        if (!format->needs || (format->needs & command->offers))
            g_ptr_array_add(names, (void *)format->name);
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, FALSE);
}

char *output_format_list(const struct command *command)
{
    g_autofree const char **names = output_format_names(command);
    return g_strjoinv(", ", (char **)names);
}

static bool choose_format(struct invocation *invocation, const char *path, GError **error)
{
    const char *name = invocation_option(invocation, "format");
    g_autofree char *lower = g_ascii_strdown(path ?: "", -1);
    invocation->format = viz_formats;
    for (const struct viz_format *format = viz_formats; format->name; format++)
        if (name ? g_str_equal(name, format->name)
                 : format->extension && g_str_has_suffix(lower, format->extension))
            invocation->format = format;
    g_autofree const char **names = output_format_names(invocation->command);
    if (!g_strv_contains(names, invocation->format->name)) {
        g_autofree char *list = output_format_list(invocation->command);
        return fail(error, "%s has no %s output; choose a --format from: %s",
                    invocation->command->name, invocation->format->name, list);
    }
    unsigned index;
    return spelling_find(name ?: invocation->format->name, names, "format", &index, error);
}

/* Also true of two names for a file that is yet to be made. */
static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) == 0)
        return S_ISREG(first.st_mode) && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
               first.st_ino == second.st_ino;
    g_autofree char *whole_a = g_canonicalize_filename(a, NULL);
    g_autofree char *whole_b = g_canonicalize_filename(b, NULL);
    return g_str_equal(whole_a, whole_b);
}

static bool check_not_input(const struct invocation *invocation, const char *path, GError **error)
{
    static const char *const inputs[] = {"policy",   "suppressions", "baseline",
                                         "manifest", "probe",        "record"};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        for (const char *const *input = invocation_values(invocation, inputs[i]); *input; input++)
            if (is_same_file(path, *input))
                return fail(error, "will not overwrite %s: it is given as --%s", path, inputs[i]);
    const GPtrArray *rule_files = invocation->settings->policy->rule_files;
    for (unsigned i = 0; i < rule_files->len; i++)
        if (is_same_file(path, rule_files->pdata[i]))
            return fail(error, "will not overwrite %s: the policy reads it", path);
    if (invocation->program && is_same_file(path, invocation->program[0]))
        return fail(error, "will not overwrite %s: it is the program", path);
    for (unsigned i = 0; i < invocation->contexts->len; i++)
        if (!program_files_check_recorded(path, invocation->contexts->pdata[i],
                                          invocation->source_root, error))
            return false;
    return true;
}

bool output_check(const struct invocation *invocation, GError **error)
{
    const char *path = invocation_option(invocation, "output");
    return output_is_standard(path) ||
           (output_can_write(path, error) && check_not_input(invocation, path, error));
}

bool output_prepare(struct invocation *invocation, GError **error)
{
    const char *root = invocation_option(invocation, "source-root");
    const char *path = invocation_option(invocation, "output");
    invocation->source_root = root ? g_canonicalize_filename(root, NULL) : NULL;
    /* Arguments may be secrets, which a log or a file must not get. */
    if (output_is_standard(path) && isatty(STDOUT_FILENO) && !g_getenv("CI"))
        invocation->settings->typed_command = invocation->program;
    return output_check(invocation, error) && choose_format(invocation, path, error);
}

static char *title_of(const struct invocation *invocation)
{
    GString *title = g_string_new(invocation->command->name);
    for (unsigned i = 0; i < invocation->contexts->len; i++) {
        const struct context *context = invocation->contexts->pdata[i];
        g_string_append_printf(title, "%s%s", i ? ", " : ": ", context->command);
    }
    return g_string_free(title, FALSE);
}

bool output_document(const struct invocation *invocation, const struct viz_node *document,
                     GError **error)
{
    struct output output;
    if (!output_check(invocation, error) ||
        !output_open(&output, invocation_option(invocation, "output"), error))
        return false;
    g_autofree char *here = g_strdup(invocation->source_root) ?: source_root_here();
    bool may_move = !invocation_option(invocation, "source-root") &&
                    (!invocation->source_root || invocation->format == viz_formats);
    g_autofree char *root = may_move ? source_root_for(document, here) : g_strdup(here);
    g_autofree char *title = title_of(invocation);
    struct viz_output destination = {.file = output.file,
                                     .title = title,
                                     .colour = terminal_is_capable(fileno(output.file)) &&
                                               terminal_wants_colour(),
                                     .verbose = invocation_option(invocation, "verbose"),
                                     .root = root,
                                     .is_root_elsewhere = !g_str_equal(root, here),
                                     .relative_json = invocation->source_root != NULL};
    if (invocation->format->write(document, &destination, error))
        return output_close(&output, error);
    output_abandon(&output);
    return false;
}
