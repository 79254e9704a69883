/* Plain SQL on a record, for tests that look at what was stored. */
#ifndef TESTS_ASK_H
#define TESTS_ASK_H

#include <record.h>

/* All values of all rows, joined by spaces, with "NULL" for NULL. The caller frees it. */
G_GNUC_PRINTF(2, 3) char *ask_text(struct record *record, const char *format, ...);

/* The first value of the first row, which must exist. */
G_GNUC_PRINTF(2, 3) int64_t ask_number(struct record *record, const char *format, ...);

#endif
