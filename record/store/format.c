/* The record's signature, version and migrations. */
#include "store/format.h"

#include "store/database.h"
#include "store/format.sql.h"
#include "store/formats.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x7472616b }; /* "trak" */

/* From SQLite's file format. */
enum {
    HEADER_BYTES = 100,
    PAGE_SIZE_AT = 16,
    WRITE_VERSION_AT = 18,
    PAGE_COUNT_AT = 28,
    APPLICATION_ID_AT = 68,
    WRITE_VERSION_WAL = 2,
};
static const char SQLITE_MAGIC[] = "SQLite format 3";

static const char *const scripts[] = {SQL_format_1, SQL_format_2};
const struct migrations format_migrations = {scripts, G_N_ELEMENTS(scripts)};

static uint64_t big_endian(const unsigned char *bytes, int length)
{
    uint64_t value = 0;
    for (int i = 0; i < length; i++)
        value = value << 8 | bytes[i];
    return value;
}

static enum file_kind classify(const unsigned char *header, off_t size)
{
    if (size == 0)
        return FILE_EMPTY;
    if (memcmp(header, SQLITE_MAGIC, MIN((size_t)size, sizeof SQLITE_MAGIC)) != 0)
        return FILE_FOREIGN;
    if (size < HEADER_BYTES)
        return FILE_TRUNCATED;
    if (big_endian(header + APPLICATION_ID_AT, 4) != APPLICATION_ID)
        return FILE_OTHER_DATABASE;
    uint64_t page_size = big_endian(header + PAGE_SIZE_AT, 2);
    uint64_t expected =
        (page_size == 1 ? 65536 : page_size) * big_endian(header + PAGE_COUNT_AT, 4);
    return (uint64_t)size < expected ? FILE_TRUNCATED : FILE_RECORD;
}

struct file_header format_inspect(int file)
{
    unsigned char header[HEADER_BYTES] = {0};
    struct stat status;
    if (pread(file, header, sizeof header, 0) < 0 || fstat(file, &status) != 0)
        return (struct file_header){FILE_FOREIGN, false};
    return (struct file_header){classify(header, status.st_size),
                                header[WRITE_VERSION_AT] == WRITE_VERSION_WAL};
}

static int take_number(void *number, int count, char **values, char **names)
{
    (void)count, (void)names;
    *(int *)number = (int)g_ascii_strtoll(values[0], NULL, 10);
    return SQLITE_OK;
}

/* Not a SELECT, which would have SQLite parse a schema that may be too new for it. */
int format_version(struct record *record)
{
    int version = 0;
    if (!record->failure &&
        sqlite3_exec(record->db, SQL_version, take_number, &version, NULL) != SQLITE_OK)
        database_fail(record);
    return version;
}

bool format_migrate(struct record *record, const struct migrations *migrations)
{
    int version = format_version(record);
    database_execute(record, SQL_begin_migration);
    for (; version < migrations->count; version++)
        database_execute(record, migrations->scripts[version]);
    char *stamp = sqlite3_mprintf(SQL_end_migration, APPLICATION_ID, version);
    bool migrated = database_execute(record, stamp);
    sqlite3_free(stamp);
    return migrated;
}
