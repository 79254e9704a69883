/* over-release without holders: infers the guilty line, as for a leak with its signs swapped. */
#include "finders/references/extra_releases.h"

#include "analyses/holdings/holdings.h"
#include "analyses/inference/inference.h"
#include "finders/references/extra_releases.sql.h"
#include "finders/references/wording.h"

static int64_t calls_blamed_on(const GPtrArray *tallies, unsigned blame)
{
    int64_t calls = 0;
    EACH_POINTER (const struct tally, tally, tallies) {
        EACH (const struct portion, portion, tally->portions)
            calls += portion->blame == blame ? tally_times_objects(tally, portion->count) : 0;
    }
    return calls;
}

/* `row` sums up the calls of one type that found no reference left. */
static struct finding *add_unbalanced(struct context *context, struct findings *findings,
                                      const struct unbalanced_types_row *row,
                                      const struct blame *blame, int64_t calls)
{
    struct finding *finding = findings_add(findings, KIND_OVER_RELEASE, (uint32_t)row->process,
                                           context_stack(context, blame->stack));
    finding->site = blame->line;
    finding->confidence = blame->confidence;
    finding->type = context_text(context, row->type);
    finding->key = context_text(context, row->key);
    finding->count = calls;
    finding->message = mistake_message(finding, "was released more often than taken");
    finding->advice = g_strdup("Check for a borrowed reference that is released, or one that is "
                               "released twice. Passing a holder would make this exact.");
    viz_field(finding->details, "problem", NULL,
              viz_text(misuse_kind_words[MISUSE_RELEASED_UNBALANCED]));
    finding_add_stack(finding, "origin_stack", "usually taken",
                      context_stack(context, blame->release_stack));
    int64_t noticed = row->stack;
    finding_add_stack(finding, "ended_stack", "no reference was left for",
                      context_stack(context, noticed == blame->stack ? 0 : noticed));
    return finding;
}

/* Without holders, the release that finds the count at 0 is often an innocent one. */
static void infer_extra_releases(struct context *context, struct findings *findings,
                                 const struct unbalanced_types_row *row)
{
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(tally_free);
    tallies_load_balances(context, row->type, true, tallies);
    g_autoptr(GArray) blames = infer_blame(context, tallies);
    bool any = false;
    for (unsigned i = 0; i < blames->len; i++) {
        const struct blame *blame = &g_array_index(blames, struct blame, i);
        int64_t calls = calls_blamed_on(tallies, i);
        if (calls == 0)
            continue;
        struct finding *finding = add_unbalanced(context, findings, row, blame, calls);
        if (blame->confidence == CONFIDENCE_AMBIGUOUS)
            g_ptr_array_extend(finding->suspects, blame->suspects, NULL, NULL);
        any = true;
    }
    uint32_t noticed = (uint32_t)row->stack;
    if (!any)
        add_unbalanced(context, findings, row,
                       &(struct blame){noticed, .line = first_line(context, noticed),
                                       .confidence = CONFIDENCE_AMBIGUOUS},
                       row->count);
}

void find_extra_releases(struct context *context, struct findings *findings)
{
    EACH_ROW (row, sql_unbalanced_types(context->record))
        infer_extra_releases(context, findings, row);
}
