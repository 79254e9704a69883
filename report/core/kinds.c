/* The table of kinds. */
#include "core/kinds.h"

#include "input/spelling.h"

#define FAILS VIZ_SEVERITY_ERROR
#define WARNS VIZ_SEVERITY_WARNING

const struct kind_info kind_table[KIND_LIMIT] = {
    [KIND_OVER_RELEASE] = {"over-release", FAILS, "calls", KIND_IS_MISTAKE,
                           "Released or freed more often than taken", "also released at"},
    [KIND_STALE_USE] = {"stale-use", FAILS, "calls", KIND_IS_MISTAKE,
                        "Used after its end, or before it was ready", "ended at"},
    [KIND_DEAD_OWNER] = {"dead-owner", FAILS, "references", KIND_IS_LEAK,
                         "A holder was destroyed or freed, and its reference never came back",
                         "holder ended at"},
    [KIND_REF_CYCLE] = {"ref-cycle", FAILS, "objects", KIND_IS_LEAK,
                        "Objects keep only each other alive", "usually released at"},
    [KIND_UNRELEASED] = {"unreleased", FAILS, "references", KIND_IS_LEAK,
                         "A reference or object was never given back", "usually released at"},
    [KIND_LOST] = {"lost", FAILS, "blocks", KIND_IS_LEAK | KIND_IS_OPTIONAL,
                   "Heap blocks that cannot be reached", NULL},
    [KIND_STAIR_STEP] = {"stair-step", FAILS, "blocks", KIND_IS_LEAK | KIND_IS_OPTIONAL,
                         "More is kept after each cycle", NULL},
    [KIND_RELOAD_CHURN] = {"reload-churn", WARNS, "reloads", 0,
                           "Unloaded and soon loaded again, repeatedly", NULL},
    [KIND_ACQUIRE_STORM] = {"acquire-storm", WARNS, "takes in one frame", KIND_COUNTS_MOST,
                            "One line takes one asset many times in a frame", NULL},
    [KIND_BURST] = {"burst", WARNS, "blocks", KIND_COUNTS_MOST,
                    "A frame creates, allocates or unloads far more than usual", NULL},
    [KIND_DUPLICATE_LOAD] = {"duplicate-load", WARNS, "copies", 0,
                             "One asset is in memory more than once", NULL},
    [KIND_SCENE_OVERLAP] = {"scene-overlap", WARNS, "objects", KIND_COUNTS_MOST,
                            "The peak is an old scene and a new one together",
                            "old scene released at"},
    [KIND_LOAD_HEALTH] = {"load-health", WARNS, "loads", 0,
                          "A load failed, stuck, came at the wrong time or was never used", NULL},
    [KIND_ANNOTATION] = {"annotation", VIZ_SEVERITY_NOTE, "calls", KIND_IS_MISTAKE,
                         "An annotation was misused, so the record may not match the program",
                         NULL},
};

bool kind_by_name(const char *name, enum kind *kind, GError **error)
{
    const char *names[KIND_LIMIT + 1] = {0};
    for (unsigned i = 0; i < KIND_LIMIT; i++)
        names[i] = kind_table[i].name;
    return spelling_find_value(name, names, "kind", kind, error);
}
