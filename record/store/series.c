/* Chooses where a program's record goes, and where the one before it is kept. */
#include "store/series.h"

#include "store/database.h"
#include "store/series.sql.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <file_access.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Holds the digests of the boot and the arguments, which saves opening each record of a suite. */
#define LABEL "user.libtrack.run"

enum { FIRST_NUMBER = 2, LABEL_BYTES = 256 };

void series_store_provenance(struct record *record, const struct provenance *provenance)
{
    struct stat status = {0};
    fstat(record->claim->draft_file, &status);
    sql_add_provenance(record, provenance->boot, provenance->job, provenance->arguments,
                       provenance->inputs, (int64_t)status.st_ino);
    g_autofree char *label = g_strconcat(provenance->boot, provenance->arguments, NULL);
    fsetxattr(record->claim->draft_file, LABEL, label, strlen(label), 0);
}

static bool is_labelled_as_other(const char *path, const struct provenance *provenance)
{
    char label[LABEL_BYTES] = "";
    return lgetxattr(path, LABEL, label, sizeof label - 1) > 0 &&
           g_str_has_prefix(label, provenance->boot) &&
           !g_str_has_suffix(label, provenance->arguments);
}

/* The provenance is written before a record gets its log, so the main file is all that this needs.
 */
static bool is_earlier_run(const char *path, const struct provenance *provenance, bool may_be_copy)
{
    struct stat status;
    if (is_labelled_as_other(path, provenance) || lstat(path, &status) != 0 ||
        !S_ISREG(status.st_mode))
        return false;
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *uri = g_strconcat("file:", escaped, "?immutable=1", NULL);
    struct record *record = database_new(path);
    bool is_earlier = false;
    if (database_connect(record, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI)) {
        const struct rerun_row *row =
            sql_rerun(record, provenance->boot, provenance->job, provenance->arguments,
                      provenance->inputs, provenance->command, provenance->directory);
        is_earlier = row && (may_be_copy || (ino_t)row->inode == status.st_ino);
    }
    record_close(record);
    return is_earlier;
}

static char *numbered(const char *newest, uint64_t number)
{
    const char *name = strrchr(newest, '/') + 1, *dot = strrchr(name, '.');
    const char *extension = dot && dot > name ? dot : strchr(name, '\0');
    return g_strdup_printf("%.*s.%" G_GUINT64_FORMAT "%s", (int)(extension - newest), newest,
                           number, extension);
}

static bool is_in_series(const char *newest, const char *path)
{
    for (const char *dot = strchr(strrchr(path, '/'), '.'); dot; dot = strchr(dot + 1, '.')) {
        uint64_t number = g_ascii_strtoull(dot + 1, NULL, 10);
        g_autofree char *expected = number >= FIRST_NUMBER ? numbered(newest, number) : NULL;
        if (g_strcmp0(expected, path) == 0)
            return true;
    }
    return false;
}

static struct claim *claim_earlier_run(const char *newest, const struct provenance *provenance)
{
    g_autofree char *folder = g_path_get_dirname(newest);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!is_in_series(newest, path) || !is_earlier_run(path, provenance, false))
            continue;
        store_await_ended_run(path);
        struct claim *claim = claim_take(path, NULL);
        /* Until it was ours, another program could put another record there. */
        if (claim && is_earlier_run(path, provenance, false))
            return claim;
        claim_release(claim);
    }
    return NULL;
}

static struct claim *claim_new_name(const char *newest, GError **error)
{
    for (uint64_t number = FIRST_NUMBER;; number++) {
        g_autofree char *path = numbered(newest, number);
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file < 0 && errno == EEXIST)
            continue;
        if (file < 0) {
            g_set_error(error, RECORD_ERROR, 0, "cannot write %s: %s", path, g_strerror(errno));
            return NULL;
        }
        file_copy_access(newest, file);
        close(file);
        struct claim *claim = claim_take(path, error);
        if (claim)
            claim->made_target = true;
        else
            unlink(path);
        return claim;
    }
}

static struct claim *claim_beside(const char *newest, const struct provenance *provenance,
                                  GError **error)
{
    return claim_earlier_run(newest, provenance) ?: claim_new_name(newest, error);
}

struct claim *series_claim(const char *path, const struct provenance *provenance, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    struct claim *claim = claim_take(path, &refusal);
    /* A program that is just starting may be about to move our earlier record to a numbered name.
     */
    if (!claim && refusal->code == CLAIM_BUSY) {
        record_await(path);
        g_clear_error(&refusal);
        claim = claim_take(path, &refusal);
    }
    if (!claim) {
        /* SQLite finds a log by its name, so a record cannot move while it is being written. */
        g_autofree char *newest = refusal->code == CLAIM_BUSY ? realpath(path, NULL) : NULL;
        if (newest)
            return claim_beside(newest, provenance, error);
        g_propagate_error(error, g_steal_pointer(&refusal));
        return NULL;
    }
    bool is_empty = lseek(claim->target_file, 0, SEEK_END) == 0;
    if (is_empty || is_earlier_run(claim->target, provenance, true))
        return claim;
    claim->shelf = claim_beside(claim->target, provenance, error);
    if (claim->shelf)
        return claim;
    claim_release(claim);
    return NULL;
}
