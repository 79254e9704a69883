/* Opens a record for reading, or says why the file is not one. */
#include "store/claim.h"
#include "store/database.h"
#include "store/format.h"
#include "store/reader.sql.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SETTLE_LIMIT_SECONDS = 120, SETTLE_PAUSE_US = 10000 };

static bool refuse(struct record *record, const char *cause)
{
    g_set_error(&record->failure, RECORD_ERROR, 0, "%s: %s", record->path, cause);
    return false;
}

static bool open_file(struct record *record)
{
    struct stat status;
    record->file = open(record->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (record->file < 0 || fstat(record->file, &status) != 0)
        return refuse(record, g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        return refuse(record, S_ISDIR(status.st_mode) ? "is a directory, not a libtrack record"
                                                      : "is not a regular file");
    record->progress = claim_is_held(record->file) ? RECORD_RUNNING : RECORD_ABANDONED;
    return true;
}

static bool connect_to_file(struct record *record)
{
    g_autofree char *real = realpath(record->path, NULL);
    if (!real)
        return refuse(record, g_strerror(errno));
    g_autofree char *log = g_strconcat(real, "-wal", NULL);
    struct file_header header = format_inspect(record->file);
    bool has_log = header.uses_log && access(log, F_OK) == 0;
    if (header.kind == FILE_EMPTY)
        return refuse(record, "the file is empty, not a libtrack record");
    if (header.kind == FILE_FOREIGN)
        return refuse(record, "not a libtrack record");
    if (header.kind == FILE_OTHER_DATABASE)
        return refuse(record, "an SQLite database, but not a libtrack record");
    if (header.kind == FILE_TRUNCATED && !has_log)
        return refuse(record, "the record is truncated");

    /* Left alone, SQLite would want to create a missing log, which a read-only folder forbids. */
    bool immutable = header.uses_log && !has_log && record->progress != RECORD_RUNNING;
    g_autofree char *escaped = g_uri_escape_string(real, "/", FALSE);
    g_autofree char *uri = g_strconcat("file:", escaped, immutable ? "?immutable=1" : "", NULL);
    return database_connect(record, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI) &&
           database_execute(record, SQL_begin_reading);
}

static bool migrate_private_copy(struct record *record)
{
    sqlite3 *copy = NULL;
    sqlite3_open("", &copy);
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", record->db, "main");
    sqlite3_backup_step(backup, -1);
    bool copied = backup && sqlite3_backup_finish(backup) == SQLITE_OK;
    database_disconnect(record);
    record->db = copy;
    if (!copied)
        database_fail(record);
    return format_migrate(record, &format_migrations);
}

static bool check_version(struct record *record)
{
    int version = format_version(record);
    if (record->failure)
        return false;
    if (version > format_migrations.count) {
        g_autofree char *cause = g_strdup_printf(
            "the record has format version %d, newer than this track reads (%d); upgrade libtrack",
            version, format_migrations.count);
        return refuse(record, cause);
    }
    if (version < 1)
        return refuse(record, "the record is damaged: it has no format version");
    return version == format_migrations.count || migrate_private_copy(record);
}

static void read_progress(struct record *record)
{
    for (struct query *row = record_query(record, SQL_finished, ""); query_next(row);)
        if (query_int(row, 0))
            record->progress = RECORD_FINISHED;
}

static bool any_process_runs(struct record *record)
{
    bool runs = false;
    for (struct query *row = record_query(record, SQL_running_pids, ""); query_next(row);) {
        pid_t pid = (pid_t)query_int(row, 0);
        runs |= pid <= 0 || kill(pid, 0) == 0 || errno != ESRCH;
    }
    return runs;
}

/* A program run with TRACK_OUTPUT ends before its collector, and its user may already be asking. */
static bool is_about_to_finish(struct record *record)
{
    return record->progress == RECORD_RUNNING && (record->failure || !any_process_runs(record));
}

struct record *record_open(const char *path, GError **error)
{
    int64_t deadline = g_get_monotonic_time() + SETTLE_LIMIT_SECONDS * G_TIME_SPAN_SECOND;
    for (;;) {
        struct record *record = database_new(path);
        record->progress = RECORD_ABANDONED;
        if (open_file(record) && connect_to_file(record) && check_version(record))
            read_progress(record);
        bool settled = !is_about_to_finish(record) || g_get_monotonic_time() > deadline;
        if (settled && record_check(record, error))
            return record;
        record_close(record);
        if (settled)
            return NULL;
        g_usleep(SETTLE_PAUSE_US);
    }
}

enum record_progress record_progress(const struct record *record)
{
    return record->progress;
}
