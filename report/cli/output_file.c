/* Writes a draft beside the target, and renames it once all is written. */
#include "cli/output_file.h"

#include "cli/program_files.h"
#include "cli/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <file_access.h>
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

static bool cannot_write(const char *path, int cause, GError **error)
{
    return fail(error, "cannot write %s: %s", path ?: "the output", g_strerror(cause));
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
        FILE *draft = open_draft(output, 0600);
        if (draft)
            file_copy_access(output->target, fileno(draft));
        if (draft || (errno != EACCES && errno != EROFS))
            return draft;
    }
    return fopen(output->path, "we"); /* a device, or a file in a folder that is not ours */
}

bool output_is_standard(const char *path)
{
    return !path || g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout");
}

/* These name a descriptor of ours, whose other writers a new file would cut off. */
static bool is_descriptor(const char *path)
{
    return g_str_equal(path, "/dev/stderr") || g_str_has_prefix(path, "/dev/fd/") ||
           g_str_has_prefix(path, "/proc/");
}

bool output_can_write(const char *path, GError **error)
{
    if (output_is_standard(path))
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return cannot_write(path, EISDIR, error);
    g_autofree char *folder = g_path_get_dirname(path);
    if (access(path, W_OK) != 0 && (errno != ENOENT || access(folder, W_OK | X_OK) != 0))
        return cannot_write(path, errno, error);
    return check_not_record(path, error) && program_files_check_kind(path, error);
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
    return cannot_write(output->path, cause, error);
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
    return written || cannot_write(output->path, cause ?: EIO, error);
}
