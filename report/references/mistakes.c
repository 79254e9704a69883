/* over-release, stale-use and annotation: calls that were wrong when they were made. */
#include "core/site.h"
#include "core/stack_lines.h"
#include "findings/finders.h"
#include "holdings/helpers.h"
#include "references/extra_releases.h"
#include "references/mistakes.sql.h"
#include "references/wording.h"

enum { KIND, PROCESS, TYPE, KEY, STACK, ENDED_STACK, ORIGIN_STACK, COUNT, ENDED_EARLY };

struct mistake {
    const char *name; /* in the record */
    enum kind kind;
    const char *what;           /* follows the object's name */
    const char *ended, *origin; /* labels for the other two stacks */
    const char *advice;
};

#define TWO_OWNERS "Decide which of the two places owns the reference, and clear the other's copy."
#define KEEP_IT "Hold a reference for as long as it is in use, or use a weak handle."

static const struct mistake mistakes[] = {
    {"released-again", KIND_OVER_RELEASE, "was released more often than taken", "released before",
     "taken",
     "Check for two places that release one reference. A count that starts at 1 needs a "
     "track_ref after track_create."},
    {"released-by-stranger", KIND_OVER_RELEASE, "was released by a holder that had no reference",
     "released before", "taken", TWO_OWNERS},
    {"handle-released-again", KIND_OVER_RELEASE, "was released through a handle already released",
     "first released", "taken",
     "A handle is one reference. Give the second place its own with track_copy."},
    {"destroyed-twice", KIND_OVER_RELEASE, "was destroyed again", "first destroyed", "created",
     "Decide which of the two places owns the object, and clear the other's pointer."},
    {"taken-after-destroy", KIND_STALE_USE, "was taken after its destruction", "destroyed", NULL,
     "Check for a cache or list that keeps a pointer without a reference."},
    {"used-after-destroy", KIND_STALE_USE, "was used after its destruction", "destroyed", "created",
     KEEP_IT},
    {"handle-used-after-release", KIND_STALE_USE, "was used through a handle already released",
     "released", "taken", KEEP_IT},
    {"used-before-ready", KIND_STALE_USE, "was used before it was ready", NULL, "requested",
     "Poll its state, wait for it or ask for a callback before using it."},
    {"used-after-failure", KIND_STALE_USE, "was used although its load had failed", NULL,
     "requested", "Check its state, and fall back to a placeholder."},
    {"null-object", KIND_ANNOTATION, "was NULL, so the call was ignored", NULL, NULL,
     "Annotate only objects that exist; track_id names one that has no address."},
    {"unknown-object", KIND_ANNOTATION, "is not alive, so the call was ignored", NULL, NULL,
     "Call track_create first, with the same address."},
    {"released-unknown", KIND_ANNOTATION, "was released, but is not known to have been taken", NULL,
     NULL, "Pass the same address to track_create, track_ref and track_unref."},
    {"created-twice", KIND_ANNOTATION, "was created again while alive, which ended its first life",
     NULL, "first created", "Call track_destroy before its memory is used again."},
    {"moved-nothing", KIND_ANNOTATION, "had no reference to move", NULL, NULL,
     "Call track_ref before track_move."},
    {"own-ancestor", KIND_ANNOTATION, "would have been its own ancestor, so it kept its parent",
     NULL, NULL, "The object comes first in track_parent, then its parent."},
    {"unknown-state", KIND_ANNOTATION, "was given a state that does not exist", NULL, NULL,
     "Pass one of the track_state constants."},
    {"pool-allocated-twice", KIND_ANNOTATION, "gave out a block that was still allocated", NULL,
     "first allocated", "Call track_pool_free or track_pool_reset before a block is used again."},
    {"unbalanced-scope", KIND_ANNOTATION, "was called with no scope open on its thread", NULL, NULL,
     "Open and close each scope on one thread, on every path."},
    {"long-text", KIND_ANNOTATION, "was given a text that was too long, and was cut", NULL, NULL,
     "It now ends with a hash of the whole. Check that it is terminated."},
    {"invalid-text", KIND_ANNOTATION, "was given a text that is not UTF-8", NULL, NULL,
     "Convert it to UTF-8, and check that it is terminated."},
};

static const struct mistake *mistake_named(const char *name)
{
    static const struct mistake unknown = {.kind = KIND_ANNOTATION,
                                           .what = "was annotated wrongly"};
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
        if (g_strcmp0(mistakes[i].name, name) == 0)
            return &mistakes[i];
    return &unknown;
}

static const struct viz_frame *earlier_line(const struct finding *finding,
                                            const struct viz_stack *ended)
{
    struct viz_stack rest = stack_above_helpers(ended, finding->stack, finding->site);
    const struct viz_frame *line = NULL;
    site_lines(&rest, rest.count == ended->count, &line, 1);
    return line;
}

/* A global's destructor has no line of the user's, so the fix is at the other release. */
static void prefer_users_release(struct finding *finding)
{
    const struct viz_frame *last = finding->site, *earlier = finding->release_site;
    if (!earlier || earlier->foreign || (last && !last->foreign))
        return;
    finding->site = earlier;
    finding->release_site = NULL;
    finding->confidence = CONFIDENCE_INFERRED;
}

static struct finding *add_mistake(struct context *context, struct findings *findings,
                                   struct query *row, const struct site_chooser *chooser)
{
    const struct mistake *mistake = mistake_named(query_text(row, KIND));
    const struct viz_stack *stack = context_stack(context, query_int(row, STACK));
    const struct viz_stack *ended = context_stack(context, query_int(row, ENDED_STACK));
    struct finding *finding =
        findings_add(findings, mistake->kind, (uint32_t)query_int(row, PROCESS), stack);
    if (mistake->kind != KIND_ANNOTATION)
        finding->site = site_chooser_pick(chooser, stack);
    finding->release_site = ended->count ? earlier_line(finding, ended) : NULL;
    if (mistake->kind == KIND_OVER_RELEASE)
        prefer_users_release(finding);
    finding->type = context_text(context, query_text(row, TYPE));
    finding->key = context_text(context, query_text(row, KEY));
    finding->count = query_int(row, COUNT);
    finding->message = mistake_message(finding, mistake->what);
    finding->advice = g_strdup(mistake->advice);
    if (g_strcmp0(mistake->name, "released-by-stranger") == 0 && !ended->count)
        finding->confidence = CONFIDENCE_INFERRED;
    viz_field(finding->details, "problem", NULL, viz_text(query_text(row, KIND)));
    finding_add_stack(finding, "ended_stack", mistake->ended, ended);
    finding_add_stack(finding, "origin_stack", mistake->origin,
                      context_stack(context, query_int(row, ORIGIN_STACK)));
    return finding;
}

/* The extra release is why the object was gone when its rightful users came back to it. */
static void explain_by_over_release(const struct findings *findings, const struct finding *stale)
{
    EACH_POINTER (struct finding, finding, findings->all) {
        if (finding->kind == KIND_OVER_RELEASE && finding->context == stale->context &&
            finding->process == stale->process && g_strcmp0(finding->type, stale->type) == 0)
            g_ptr_array_add(finding->explains, (void *)stale->site);
    }
}

static guint hash_stale_use(const void *finding)
{
    return g_direct_hash(((const struct finding *)finding)->site);
}

/* Recursion gives one line thousands of stacks, and each has a finding until they are merged. */
static gboolean is_same_stale_use(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    return a->site == b->site && a->process == b->process && a->type == b->type;
}

static void add_harmless(struct context *context, struct site_chooser *chooser, const char *sql)
{
    for (struct query *row = record_query(context->record, sql, ""); query_next(row);)
        site_chooser_add(chooser, context_stack(context, query_int(row, 0)), false);
}

static void find_plain_mistakes(struct context *context, struct findings *findings)
{
    struct site_chooser *chooser = site_chooser_for_references(context);
    g_autoptr(GPtrArray) after_early_end = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_stale_use, is_same_stale_use);
    bool any = false;
    for (struct query *row = record_query(context->record, SQL_misuses, ""); query_next(row);) {
        any = true;
        if (mistake_named(query_text(row, KIND))->kind == KIND_ANNOTATION)
            continue;
        site_chooser_add(chooser, context_stack(context, query_int(row, STACK)), true);
        site_chooser_add(chooser, context_stack(context, query_int(row, ENDED_STACK)), false);
    }
    if (any) {
        add_harmless(context, chooser, SQL_usual_ends);
        add_harmless(context, chooser, SQL_usual_takes);
        for (struct query *row = record_query(context->record, SQL_misuses, ""); query_next(row);) {
            struct finding *finding = add_mistake(context, findings, row, chooser);
            if (query_int(row, ENDED_EARLY) && g_hash_table_add(seen, finding))
                g_ptr_array_add(after_early_end, finding);
        }
    }
    EACH_POINTER (const struct finding, stale, after_early_end)
        explain_by_over_release(findings, stale);
    site_chooser_free(chooser);
}

void find_reference_mistakes(struct context *context, struct findings *findings)
{
    helpers_review(context);
    find_extra_releases(context, findings);
    find_plain_mistakes(context, findings);
}
