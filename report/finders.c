/* The list of finders. It knows every analysis, so it stands above their folders. */
#include "findings/finders.h"

#include "churn/finders.h"
#include "frames/finders.h"

static void find_waste(struct context *context, struct findings *findings)
{
    static const waste_finder in_order_of_kinds[] = {
        find_reload_churn,  find_storms,       find_bursts, find_duplicates,
        find_scene_overlap, find_load_trouble, NULL};
    g_autoptr(GPtrArray) histories = histories_load(context);
    waste_search(histories, in_order_of_kinds, findings);
}

static void (*const finders[])(struct context *context, struct findings *findings) = {
    find_reference_mistakes,
    find_reference_leaks,
    find_bad_frees,
    find_lost,
    find_stairs, /* after the other leaks, since it looks among their findings for its causes */
    find_waste,
    complete_probed_findings, /* these last, since they change what the others found */
    excuse_library_growth,
    excuse_system_programs,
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
