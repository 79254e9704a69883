/* over-release, stale-use and annotation: calls that were wrong when they were made. */
#include "analyses/holdings/helpers.h"
#include "core/site.h"
#include "core/stack_lines.h"
#include "finders/list.h"
#include "finders/references/extra_releases.h"
#include "finders/references/mistakes.sql.h"
#include "finders/references/wording.h"

struct mistake {
    enum kind kind;
    const char *what;           /* follows the object's name */
    const char *ended, *origin; /* labels for the other two stacks */
    const char *advice;
};

#define TWO_OWNERS "Decide which of the two places owns the reference, and clear the other's copy."
#define KEEP_IT "Hold a reference for as long as it is in use, or use a weak handle."

static const struct mistake mistakes[] = {
    [MISUSE_RELEASED_AGAIN] =
        {KIND_OVER_RELEASE, "was released more often than taken", "released before", "taken",
         "Check for two places that release one reference. A count that starts at 1 needs a "
         "track_ref after track_create."},
    [MISUSE_RELEASED_BY_STRANGER] = {KIND_OVER_RELEASE,
                                     "was released by a holder that had no reference",
                                     "released before", "taken", TWO_OWNERS},
    [MISUSE_HANDLE_RELEASED_AGAIN] =
        {KIND_OVER_RELEASE, "was released through a handle already released", "first released",
         "taken", "A handle is one reference. Give the second place its own with track_copy."},
    [MISUSE_DESTROYED_TWICE] =
        {KIND_OVER_RELEASE, "was destroyed again", "first destroyed", "created",
         "Decide which of the two places owns the object, and clear the other's pointer."},
    [MISUSE_TAKEN_AFTER_DESTROY] =
        {KIND_STALE_USE, "was taken after its destruction", "destroyed", NULL,
         "Check for a cache or list that keeps a pointer without a reference."},
    [MISUSE_USED_AFTER_DESTROY] = {KIND_STALE_USE, "was used after its destruction", "destroyed",
                                   "created", KEEP_IT},
    [MISUSE_HANDLE_USED_AFTER_RELEASE] = {KIND_STALE_USE,
                                          "was used through a handle already released", "released",
                                          "taken", KEEP_IT},
    [MISUSE_USED_BEFORE_READY] =
        {KIND_STALE_USE, "was used before it was ready", NULL, "requested",
         "Poll its state, wait for it or ask for a callback before using it."},
    [MISUSE_USED_AFTER_FAILURE] = {KIND_STALE_USE, "was used although its load had failed", NULL,
                                   "requested", "Check its state, and fall back to a placeholder."},
    [MISUSE_NULL_OBJECT] =
        {KIND_ANNOTATION, "was NULL, so the call was ignored", NULL, NULL,
         "Annotate only objects that exist; track_id names one that has no address."},
    [MISUSE_UNKNOWN_OBJECT] = {KIND_ANNOTATION, "is not alive, so the call was ignored", NULL, NULL,
                               "Call track_create first, with the same address."},
    [MISUSE_RELEASED_UNKNOWN] =
        {KIND_ANNOTATION, "was released, but is not known to have been taken", NULL, NULL,
         "Pass the same address to track_create, track_ref and track_unref."},
    [MISUSE_CREATED_TWICE] = {KIND_ANNOTATION,
                              "was created again while alive, which ended its first life", NULL,
                              "first created",
                              "Call track_destroy before its memory is used again."},
    [MISUSE_MOVED_NOTHING] = {KIND_ANNOTATION, "had no reference to move", NULL, NULL,
                              "Call track_ref before track_move."},
    [MISUSE_OWN_ANCESTOR] = {KIND_ANNOTATION,
                             "would have been its own ancestor, so it kept its parent", NULL, NULL,
                             "The object comes first in track_parent, then its parent."},
    [MISUSE_UNKNOWN_STATE] = {KIND_ANNOTATION, "was given a state that does not exist", NULL, NULL,
                              "Pass one of the track_state constants."},
    [MISUSE_POOL_ALLOCATED_TWICE] =
        {KIND_ANNOTATION, "gave out a block that was still allocated", NULL, "first allocated",
         "Call track_pool_free or track_pool_reset before a block is used again."},
    [MISUSE_UNBALANCED_SCOPE] = {KIND_ANNOTATION, "was called with no scope open on its thread",
                                 NULL, NULL,
                                 "Open and close each scope on one thread, on every path."},
    [MISUSE_LONG_TEXT] = {KIND_ANNOTATION, "was given a text that was too long, and was cut", NULL,
                          NULL,
                          "It now ends with a hash of the whole. Check that it is terminated."},
    [MISUSE_INVALID_TEXT] = {KIND_ANNOTATION, "was given a text that is not UTF-8", NULL, NULL,
                             "Convert it to UTF-8, and check that it is terminated."},
};
_Static_assert(G_N_ELEMENTS(mistakes) == MISUSE_KINDS, "a new kind of misuse needs its words");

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
                                   const struct misuses_row *row,
                                   const struct site_chooser *chooser)
{
    const struct mistake *mistake = &mistakes[row->kind];
    const struct viz_stack *stack = context_stack(context, row->stack);
    const struct viz_stack *ended = context_stack(context, row->ended_stack);
    struct finding *finding = findings_add(findings, mistake->kind, (uint32_t)row->process, stack);
    if (mistake->kind != KIND_ANNOTATION)
        finding->site = site_chooser_pick(chooser, stack);
    finding->release_site = ended->count ? earlier_line(finding, ended) : NULL;
    if (mistake->kind == KIND_OVER_RELEASE)
        prefer_users_release(finding);
    finding->type = context_text(context, row->type);
    finding->key = context_text(context, row->key);
    finding->count = row->count;
    finding->message = mistake_message(finding, mistake->what);
    finding->advice = g_strdup(mistake->advice);
    if (row->kind == MISUSE_RELEASED_BY_STRANGER && !ended->count)
        finding->confidence = CONFIDENCE_INFERRED;
    viz_field(finding->details, "problem", NULL, viz_text(misuse_kind_words[row->kind]));
    finding_add_stack(finding, "ended_stack", mistake->ended, ended);
    finding_add_stack(finding, "origin_stack", mistake->origin,
                      context_stack(context, row->origin_stack));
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

static void find_plain_mistakes(struct context *context, struct findings *findings)
{
    struct site_chooser *chooser = site_chooser_for_references(context);
    g_autoptr(GPtrArray) after_early_end = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(hash_stale_use, is_same_stale_use);
    bool any = false;
    EACH_ROW (row, sql_misuses(context->record)) {
        any = true;
        if (mistakes[row->kind].kind == KIND_ANNOTATION)
            continue;
        site_chooser_add(chooser, context_stack(context, row->stack), true);
        site_chooser_add(chooser, context_stack(context, row->ended_stack), false);
    }
    if (any) {
        EACH_ROW (row, sql_usual_stacks(context->record))
            site_chooser_add(chooser, context_stack(context, row->stack), false);
        EACH_ROW (row, sql_misuses(context->record)) {
            struct finding *finding = add_mistake(context, findings, row, chooser);
            if (row->ended_early && g_hash_table_add(seen, finding))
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
