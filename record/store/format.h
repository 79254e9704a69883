/* Recognizing a record and bringing it to the current format. */
#ifndef RECORD_FORMAT_H
#define RECORD_FORMAT_H

#include <record.h>

enum file_kind { FILE_EMPTY, FILE_FOREIGN, FILE_OTHER_DATABASE, FILE_TRUNCATED, FILE_RECORD };

struct file_header {
    enum file_kind kind;
    bool uses_log; /* its latest pages may be in a write-ahead log beside it */
};

struct file_header format_inspect(int file);

/* Script N turns format N into format N + 1; format 0 is an empty database. */
struct migrations {
    const char *const *scripts;
    int count;
};

extern const struct migrations format_migrations;

int format_version(struct record *record);

/* record_open, for a reader whose current format is the last of `migrations`. */
struct record *record_open_as(const char *path, const struct migrations *migrations,
                              GError **error);

/* Applies the scripts that the record lacks, all or none. */
bool format_migrate(struct record *record, const struct migrations *migrations);

#endif
