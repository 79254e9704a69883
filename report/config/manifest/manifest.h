/* Asset manifests: what each resource costs on each platform. docs/manifests.md gives the file. */
#ifndef REPORT_MANIFEST_MANIFEST_H
#define REPORT_MANIFEST_MANIFEST_H

#include "input/json_file.h"

struct implementation {
    const char *platform, *format, *path;
    const char *fallback_format; /* or NULL */
    int64_t bytes;
};

struct descriptor {
    const char *id, *logical_type;
    size_t count;
    struct implementation implementations[];
};

struct manifest {
    GPtrArray *descriptors; /* in the order of the files */
    GPtrArray *platforms;   /* every name, in the order of first mention; ends with NULL */
    GHashTable *by_id, *by_path, *by_likeness;
    GPtrArray *files; /* own the texts */
};

struct manifest *manifest_new(void);
void manifest_free(struct manifest *manifest); /* takes NULL */

/* Takes the file, and adds its descriptors. */
bool manifest_load(struct manifest *manifest, struct json_file *file, GError **error);

bool manifest_check_platform(const struct manifest *manifest, const char *platform, GError **error);

/* The descriptor whose id is `key`, or that has it as a path; else NULL. */
const struct descriptor *manifest_find(const struct manifest *manifest, const char *key);

/* The same, but another spelling or a missing extension will do. */
const struct descriptor *manifest_find_like(const struct manifest *manifest, const char *key);

/* NULL if either argument is, or if the descriptor lacks the platform. */
const struct implementation *descriptor_on(const struct descriptor *descriptor,
                                           const char *platform);

#endif
