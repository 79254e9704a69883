/* What a team accepts: severities, budgets and suppressions. docs/policy.md describes the file. */
#ifndef REPORT_POLICY_H
#define REPORT_POLICY_H

#include "config/policy/budget.h"
#include "core/context.h"
#include "core/kinds.h"

struct suppression {
    const char *origin; /* where it was written, for people */
    const char *reason;
    bool is_expired, is_used;
    const char *expires; /* the last day on which it applies, or NULL */

    /* All of these that are set must match. */
    bool has_kind;
    enum kind kind;
    const char *signature;
    struct selector selector;
    const char *leak_pattern; /* in LeakSanitizer's syntax */
    const char *callers;      /* in valgrind's, one on each line */
    bool spares_lost;         /* valgrind's rule is only for blocks that can still be reached */

    /* A known cache excuses growth up to its bounds. */
    bool is_cache;
    int64_t max_bytes, max_count;
};

struct policy {
    enum viz_severity fail_on;
    bool sets_severity[KIND_LIMIT];
    enum viz_severity severities[KIND_LIMIT];
    bool is_required[KIND_LIMIT];
    GArray *budgets;         /* struct budget */
    GPtrArray *suppressions; /* struct suppression */
    struct json_file *file;  /* owns the texts, with `strings` */
    GStringChunk *strings;
    struct viz_frame place; /* the policy file, for tools that want a location */
    GPtrArray *rule_files;  /* the paths of those that were read */
};

struct policy *policy_new(void);
void policy_free(struct policy *policy);

bool policy_read(struct settings *settings, const char *path, GError **error);

/*
 * Takes the file, and fills `settings` and its policy from it. The files that it names are looked
 * for in `folder`; with NULL they are left unread.
 */
bool policy_load(struct settings *settings, struct json_file *file, const char *folder,
                 GError **error);

bool policy_require(struct policy *policy, const char *kind, GError **error);

#endif
