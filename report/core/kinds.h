/* The kinds of finding. One cause is reported under the first kind that applies. */
#ifndef REPORT_KINDS_H
#define REPORT_KINDS_H

#include "input/error.h"

#include <viz.h>

/* X(constant, then the members of its struct kind_info). */
#define KINDS(X)                                                                               \
    X(OVER_RELEASE, "over-release", ERROR, "calls", KIND_IS_MISTAKE,                           \
      "Released or freed more often than taken", "also released at")                           \
    X(STALE_USE, "stale-use", ERROR, "calls", KIND_IS_MISTAKE,                                 \
      "Used after its end, or before it was ready", "ended at")                                \
    X(DEAD_OWNER, "dead-owner", ERROR, "references", KIND_IS_LEAK,                             \
      "A holder was destroyed or freed, and its reference never came back", "holder ended at") \
    X(REF_CYCLE, "ref-cycle", ERROR, "objects", KIND_IS_LEAK,                                  \
      "Objects keep only each other alive", "usually released at")                             \
    X(UNRELEASED, "unreleased", ERROR, "references", KIND_IS_LEAK,                             \
      "A reference or object was never given back", "usually released at")                     \
    X(LOST, "lost", ERROR, "blocks", KIND_IS_LEAK | KIND_IS_OPTIONAL,                          \
      "Heap blocks that cannot be reached", NULL)                                              \
    X(STAIR_STEP, "stair-step", ERROR, "blocks", KIND_IS_LEAK | KIND_IS_OPTIONAL,              \
      "More is kept after each cycle", NULL)                                                   \
    X(FRAGMENTATION, "fragmentation", WARNING, "blocks", KIND_COUNTS_MOST,                     \
      "The allocator holds far more resident memory than the program has live", NULL)          \
    X(RELOAD_CHURN, "reload-churn", WARNING, "reloads", 0,                                     \
      "Unloaded and soon loaded again, repeatedly", NULL)                                      \
    X(ACQUIRE_STORM, "acquire-storm", WARNING, "takes in one frame", KIND_COUNTS_MOST,         \
      "One line takes one asset many times in a frame", NULL)                                  \
    X(BURST, "burst", WARNING, "blocks", KIND_COUNTS_MOST,                                     \
      "A frame creates, allocates or unloads far more than usual", NULL)                       \
    X(DUPLICATE_LOAD, "duplicate-load", WARNING, "copies", 0,                                  \
      "One asset is in memory more than once", NULL)                                           \
    X(SCENE_OVERLAP, "scene-overlap", WARNING, "objects", KIND_COUNTS_MOST,                    \
      "The peak is an old scene and a new one together", "old scene released at")              \
    X(LOAD_HEALTH, "load-health", WARNING, "loads", 0,                                         \
      "A load failed, stuck, came at the wrong time or was never used", NULL)                  \
    X(ANNOTATION, "annotation", NOTE, "calls", KIND_IS_MISTAKE,                                \
      "An annotation was misused, so the record may not match the program", NULL)

enum kind {
#define X(constant, ...) KIND_##constant,
    KINDS(X)
#undef X
        KIND_LIMIT
};

enum kind_trait {
    KIND_IS_MISTAKE = 1,  /* its site is a wrong call, so it shares no cause with what is kept */
    KIND_IS_LEAK = 2,     /* memory is kept, so LeakSanitizer's suppressions apply */
    KIND_IS_OPTIONAL = 4, /* not every run can be judged for it, so a policy may require that */
    KIND_COUNTS_MOST = 8, /* merging keeps the largest count instead of the sum */
};

struct kind_info {
    const char *name;
    enum viz_severity severity;
    const char *unit;
    unsigned traits;
    const char *meaning;
    const char *release_label; /* what its release site is, if not simply where it was released */
};

extern const struct kind_info kind_table[KIND_LIMIT];

bool kind_by_name(const char *name, enum kind *kind, GError **error);

#endif
