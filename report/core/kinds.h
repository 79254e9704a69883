/* The kinds of finding. One cause is reported under the first kind that applies. */
#ifndef REPORT_KINDS_H
#define REPORT_KINDS_H

#include "input/error.h"

#include <viz.h>

enum kind {
    KIND_OVER_RELEASE,
    KIND_STALE_USE,
    KIND_DEAD_OWNER,
    KIND_REF_CYCLE,
    KIND_UNRELEASED,
    KIND_LOST,
    KIND_STAIR_STEP,
    KIND_RELOAD_CHURN,
    KIND_ACQUIRE_STORM,
    KIND_BURST,
    KIND_DUPLICATE_LOAD,
    KIND_SCENE_OVERLAP,
    KIND_LOAD_HEALTH,
    KIND_ANNOTATION,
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
