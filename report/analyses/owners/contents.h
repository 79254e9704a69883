/* What some groups add up to, by type and line. */
#ifndef REPORT_OWNERS_CONTENTS_H
#define REPORT_OWNERS_CONTENTS_H

#include "analyses/owners/tree.h"

struct content {
    const char *type;
    const struct viz_frame *site;
    bool is_storage;
    int64_t count, bytes;
    int64_t total_bytes; /* with all that hangs from them */
};

/* A struct content for each type and line: objects before storage, and the heaviest first. */
GArray *contents_of(const GPtrArray *groups);

/* The first of those, with what other lines made of its type. All 0 if there are no groups. */
struct content contents_main(const GPtrArray *groups);

/* "6 × Texture", "2 blocks of char", "3 blocks", or a variable's type. The caller frees it. */
char *content_words(const struct content *content);

#endif
