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

enum { FINISH_LIMIT_SECONDS = 120, START_LIMIT_SECONDS = 5, SETTLE_PAUSE_US = 10000 };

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

    /*
     * Left alone, SQLite would create a missing log or its shared index, which a read-only folder
     * forbids. With no writer, the index can live in our memory, and no lock is needed.
     */
    bool is_left_over = header.uses_log && record->progress != RECORD_RUNNING;
    const char *options = !is_left_over ? "" : has_log ? "?vfs=unix-none" : "?immutable=1";
    g_autofree char *escaped = g_uri_escape_string(real, "/", FALSE);
    g_autofree char *uri = g_strconcat("file:", escaped, options, NULL);
    if (!database_connect(record, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI))
        return false;
    sqlite3_db_config(record->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (is_left_over)
        database_execute(record, SQL_keep_index_private);
    return database_execute(record, SQL_begin_reading);
}

static bool migrate_private_copy(struct record *record, const struct migrations *migrations)
{
    sqlite3 *copy = NULL;
    sqlite3_open("", &copy);
    sqlite3_backup *backup = sqlite3_backup_init(copy, "main", record->db, "main");
    if (backup)
        sqlite3_backup_step(backup, -1);
    bool copied = backup && sqlite3_backup_finish(backup) == SQLITE_OK;
    database_disconnect(record);
    record->db = copy;
    if (!copied)
        database_fail(record);
    return format_migrate(record, migrations);
}

static bool check_version(struct record *record, const struct migrations *migrations)
{
    int version = format_version(record);
    if (record->failure)
        return false;
    if (version > migrations->count) {
        g_autofree char *cause = g_strdup_printf(
            "the record has format version %d, newer than this track reads (%d); upgrade libtrack",
            version, migrations->count);
        return refuse(record, cause);
    }
    if (version < 1)
        return refuse(record, "the record is damaged: it has no format version");
    return version == migrations->count || migrate_private_copy(record, migrations);
}

static void read_progress(struct record *record)
{
    bool has_run = false;
    EACH_ROW (row, sql_finished(record)) {
        has_run = true;
        if (row->finished)
            record->progress = RECORD_FINISHED;
    }
    if (!has_run && !record->failure)
        refuse(record, "the record is damaged: it holds no run");
}

static bool any_process_runs(struct record *record)
{
    bool runs = false;
    EACH_ROW (row, sql_running_pids(record)) {
        pid_t pid = (pid_t)row->pid;
        runs |= pid <= 0 || kill(pid, 0) == 0 || errno != ESRCH;
    }
    return runs;
}

/*
 * A run that is just starting has no record yet. A program run with TRACK_OUTPUT ends before its
 * collector, and its user may already be asking.
 */
static int64_t patience_for(struct record *record)
{
    if (record->progress != RECORD_RUNNING)
        return 0;
    if (record->failure)
        return START_LIMIT_SECONDS * G_TIME_SPAN_SECOND;
    return any_process_runs(record) ? 0 : FINISH_LIMIT_SECONDS * G_TIME_SPAN_SECOND;
}

struct record *record_open_as(const char *path, const struct migrations *migrations, GError **error)
{
    int64_t start = g_get_monotonic_time();
    for (;;) {
        struct record *record = database_new(path);
        record->progress = RECORD_ABANDONED;
        if (open_file(record) && connect_to_file(record) && check_version(record, migrations))
            read_progress(record);
        bool settled = g_get_monotonic_time() - start >= patience_for(record);
        if (settled && record_check(record, error))
            return record;
        record_close(record);
        if (settled)
            return NULL;
        g_usleep(SETTLE_PAUSE_US);
    }
}

struct record *record_open(const char *path, GError **error)
{
    return record_open_as(path, &format_migrations, error);
}

enum record_progress record_progress(const struct record *record)
{
    return record->progress;
}
