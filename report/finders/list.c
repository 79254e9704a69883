/* Runs the finders of list.h. */
#include "finders/list.h"

#include "finders/causes/causes.h"

void findings_search_waste(struct findings *findings, const GPtrArray *histories,
                           const char *command)
{
    EACH_POINTER (const struct history, history, histories) {
#define X(function, its_command)                       \
    if (!command || g_str_equal(command, its_command)) \
        function(history, findings);
        WASTE_FINDERS(X)
#undef X
    }
}

void findings_search(struct findings *findings, struct context *context)
{
    for (unsigned kind = 0; kind < KIND_LIMIT; kind++) {
        findings->checked[kind] = false;
        g_clear_pointer(&findings->why_unchecked[kind], g_free);
    }
    findings->context = context;
#define X(function) function(context, findings);
    FINDERS(X)
    g_autoptr(GPtrArray) histories = histories_load(context);
    findings_search_waste(findings, histories, NULL);
    REVIEWERS(X)
#undef X
}

struct findings *findings_of(struct context *context)
{
    struct findings *findings = findings_new(context);
    findings_search(findings, context);
    findings_settle(findings);
    causes_gather(findings);
    return findings;
}
