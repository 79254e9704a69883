/* Chooses the format, and writes files safely. */
#include "cli/output.h"

#include "cli/progress.h"
#include "input/spelling.h"
#include "policy/policy.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic];
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool matches =
        read(file, start, sizeof start) == sizeof start && memcmp(start, magic, sizeof magic) == 0;
    close(file);
    return matches;
}

static bool check_not_record(const char *path, GError **error)
{
    bool is_companion = g_str_has_suffix(path, "-wal") || g_str_has_suffix(path, "-shm");
    g_autofree char *main = g_strndup(path, strlen(path) - (is_companion ? strlen("-wal") : 0));
    return !is_database(main) ||
           fail(error, "will not overwrite %s: it is a record or another database", path);
}

static bool cannot_write(const struct output *output, int cause, GError **error)
{
    return fail(error, "cannot write %s: %s", output->path ?: "the output", g_strerror(cause));
}

static FILE *open_draft(struct output *output, mode_t mode)
{
    output->target = realpath(output->path, NULL) ?: strdup(output->path);
    g_autofree char *folder = g_path_get_dirname(output->target);
    g_autofree char *draft = g_build_filename(folder, ".track-XXXXXX", NULL);
    int file = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, (int)mode);
    if (file < 0)
        return NULL;
    output->draft = g_steal_pointer(&draft);
    return fdopen(file, "w");
}

static FILE *open_existing(struct output *output, mode_t mode)
{
    if (S_ISREG(mode) && access(output->path, W_OK) == 0) {
        FILE *draft = open_draft(output, mode & 0777);
        if (draft || (errno != EACCES && errno != EROFS))
            return draft;
    }
    return fopen(output->path, "we"); /* a device, or a file in a folder that is not ours */
}

bool output_is_standard(const char *path)
{
    return !path || g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout");
}

/* These name a descriptor of ours; replacing the file behind one would cut off its other writers.
 */
static bool is_descriptor(const char *path)
{
    return g_str_equal(path, "/dev/stderr") || g_str_has_prefix(path, "/dev/fd/") ||
           g_str_has_prefix(path, "/proc/");
}

bool output_open(struct output *output, const char *path, GError **error)
{
    *output = (struct output){.file = stdout};
    /* Anything but a plain file may lead to the terminal, if only through a pager. */
    if (!path || g_str_equal(path, "-") || g_str_has_prefix(path, "/dev/"))
        progress_end();
    else
        progress_say("writing %s", path);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (output_is_standard(path))
        return true;
    if (!check_not_record(path, error))
        return false;
    output->path = path;
    struct stat status;
    if (is_descriptor(path))
        output->file = fopen(path, "ae");
    else if (stat(path, &status) != 0)
        output->file = open_draft(output, 0666);
    else
        output->file = open_existing(output, status.st_mode);
    if (output->file)
        return true;
    int cause = errno;
    output_abandon(output);
    return cannot_write(output, cause, error);
}

void output_abandon(struct output *output)
{
    if (output->file && output->file != stdout)
        fclose(output->file);
    output->file = NULL;
    if (output->draft)
        unlink(output->draft);
    g_clear_pointer(&output->draft, g_free);
    g_clear_pointer(&output->target, free);
}

bool output_close(struct output *output, GError **error)
{
    bool written = fflush(output->file) == 0 && !ferror(output->file);
    if (written && output->file != stdout)
        written = fclose(g_steal_pointer(&output->file)) == 0;
    if (written && output->draft)
        written = rename(output->draft, output->target) == 0;
    if (written)
        g_clear_pointer(&output->draft, g_free);
    int cause = errno;
    output_abandon(output);
    return written || cannot_write(output, cause ?: EIO, error);
}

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
    return true;
}

bool output_check(const struct invocation *invocation, GError **error)
{
    const char *path = invocation_option(invocation, "output");
    if (output_is_standard(path))
        return true;
    /* Found now, a missing folder does not cost a long run or analysis. */
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(folder, X_OK) != 0)
        return cannot_write(&(struct output){.path = path}, errno, error);
    return check_not_record(path, error) && check_not_input(invocation, path, error);
}

bool output_prepare(struct invocation *invocation, GError **error)
{
    return output_check(invocation, error) &&
           choose_format(invocation, invocation_option(invocation, "output"), error);
}

static bool wants_colour(FILE *file)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(fileno(file)) && !(refusal && *refusal) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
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
    if (!output_open(&output, invocation_option(invocation, "output"), error))
        return false;
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *title = title_of(invocation);
    struct viz_output destination = {.file = output.file,
                                     .title = title,
                                     .colour = wants_colour(output.file),
                                     .root = invocation->source_root ?: folder,
                                     .relative_json = invocation->source_root != NULL};
    if (invocation->format->write(document, &destination, error))
        return output_close(&output, error);
    output_abandon(&output);
    return false;
}
