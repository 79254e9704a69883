/* The list of finders. */
#include "findings/finders.h"

static void (*const finders[])(struct context *context, struct findings *findings) = {
    find_reference_mistakes,
    find_reference_leaks,
    find_bad_frees,
    find_lost,
    find_stairs, /* after the other leaks, since it looks among their findings for its causes */
    find_waste,
    complete_probed_findings, /* last, since it changes what the others found */
};

void findings_search(struct findings *findings, struct context *context)
{
    for (unsigned kind = 0; kind < KIND_LIMIT; kind++) {
        findings->checked[kind] = false;
        g_clear_pointer(&findings->why_unchecked[kind], g_free);
    }
    findings->context = context;
    for (size_t i = 0; i < G_N_ELEMENTS(finders); i++)
        finders[i](context, findings);
}

struct findings *findings_of(struct context *context)
{
    struct findings *findings = findings_new(context);
    findings_search(findings, context);
    findings_settle(findings);
    return findings;
}
