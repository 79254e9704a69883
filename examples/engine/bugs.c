/* The mistakes that --bug switches on. A comment marks the line that each is reported at. */
#include "engine.h"

#include <string.h>

static const struct {
    const char *name, *finding, *story;
} bugs[BUGS] = {
    [FORGOTTEN_MATERIAL] = {"forgotten-material", "unreleased", "a spawner forgets a material"},
    [SINGLETON_CACHE] = {"singleton-cache", "stair-step", "a cache of labels is never cleared"},
    [KEPT_LISTENERS] = {"kept-listeners", "stair-step", "the event bus keeps old listeners"},
    [CANCELLED_LOAD] = {"cancelled-load", "unreleased", "a cancelled load is never ended"},
    [DOUBLE_RELEASE] = {"double-release", "over-release", "game and script release one reference"},
    [USE_BEFORE_READY] = {"use-before-ready", "stale-use", "a portrait is drawn while it loads"},
    [ICON_RELOAD] = {"icon-reload", "reload-churn", "a blinking icon reloads at each blink"},
    [TWO_SPELLINGS] = {"two-spellings", "duplicate-load", "one texture has two spellings"},
    [ACQUIRE_STORM] = {"acquire-storm", "acquire-storm", "4,200 loads a frame where 17 would do"},
    [GRAPH_CLONES] = {"graph-clones", "burst", "486 graphs are cloned in one frame"},
    [BOTH_SCENES] = {"both-scenes", "scene-overlap", "a level loads before the last one has gone"},
    [USELESS_PREFETCH] = {"useless-prefetch", "load-health", "levels off the route are prefetched"},
};

static bool is_on[BUGS];

bool bug_switch_on(const char *name)
{
    for (int bug = 0; bug < BUGS; bug++)
        if (strcmp(name, bugs[bug].name) == 0)
            return is_on[bug] = true;
    return false;
}

bool has_bug(enum bug bug)
{
    return is_on[bug];
}

void bugs_list(FILE *out)
{
    for (int bug = 0; bug < BUGS; bug++)
        fprintf(out, "%-20s %-16s %s\n", bugs[bug].name, bugs[bug].finding, bugs[bug].story);
}
