/* duplicate-load: one finding for each asset that has copies, at the line of the later ones. */
#include "analyses/waste/waste.h"
#include "finders/churn/copies.h"
#include "finders/list.h"

static char *describe(const struct duplicate *duplicate)
{
    const struct asset *first = duplicate_copy(duplicate, 0)->asset, *other = NULL;
    for (unsigned i = 1; i < duplicate->copies->len; i++) {
        const struct asset *asset = duplicate_copy(duplicate, i)->asset;
        other = asset == first ? other : asset;
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s \"%s\" is in memory %s", first->type, first->key,
                    VIZ_COUNTED(duplicate->count, "times"));
    if (other)
        g_string_append_printf(text, ", also as \"%s\"", other->key);
    if (duplicate->wasted_bytes)
        g_string_append_printf(text, ", which wastes %s",
                               VIZ_WORDS(viz_bytes(duplicate->wasted_bytes)));
    return g_string_free(text, FALSE);
}

/* Copies also pile up when each visit loads an asset and something leaks it. */
static void fold(const struct history *history, struct findings *findings,
                 const struct finding *finding, const GPtrArray *copies)
{
    const struct context *context = history->context;
    const struct stay *first = copies->pdata[0], *last = copies->pdata[copies->len - 1];
    bool outlived_teardown = first->unloaded.ns == NEVER && !context->no_teardown &&
                             context_process(context, history->process)->exited;
    bool piled_up = copies->len > 2 && first->loaded.epoch != last->loaded.epoch;
    if (first->asset == last->asset && (outlived_teardown || piled_up))
        waste_fold_into_leak(findings, finding, outlived_teardown);
    waste_fold(findings, finding, KIND_BIT(KIND_BURST));
}

static void show_copies(const struct history *history, const GPtrArray *copies,
                        struct culprits *culprits, struct viz_node *details)
{
    static const struct viz_column columns[] = {
        {"key", "copy"}, {"bytes", "size"}, {"frame", "frame"}, {"site", "loaded at"}, {0}};
    struct viz_node *table = viz_table(details, "copies", NULL, columns);
    for (unsigned i = 0; i < MIN(copies->len, EVIDENCE_ROWS / 2); i++) {
        const struct stay *stay = copies->pdata[i];
        VIZ_ROW(
            table, viz_text(stay->asset->key), viz_bytes(stay->bytes), viz_id(stay->loaded.frame),
            viz_frame(culprits_site(culprits, context_stack(history->context, stay->load_stack))));
    }
}

static void add_finding(const struct history *history, struct findings *findings,
                        const struct duplicate *duplicate, struct culprits *culprits)
{
    const GPtrArray *copies = duplicate->copies;
    g_autoptr(GArray) later = g_array_new(FALSE, FALSE, sizeof(struct share));
    bool is_spelled = false;
    for (unsigned i = copies->len - 1; i > 0; i--) {
        const struct stay *stay = copies->pdata[i];
        struct share share = {context_stack(history->context, stay->load_stack), stay->asset->type,
                              stay->asset->key, .count = 1};
        g_array_append_val(later, share);
        is_spelled |= stay->asset != duplicate_copy(duplicate, 0)->asset;
    }
    const char *key = g_array_index(later, struct share, 0).key;
    shares_fold(later, BY_COUNT);
    struct share main = g_array_index(later, struct share, 0);
    main = (struct share){main.stack,
                          main.type,
                          main.key ?: key,
                          .count = duplicate->count,
                          .bytes = duplicate->wasted_bytes,
                          .site = culprits_site(culprits, main.stack)};
    struct finding *finding = findings_add_share(findings, KIND_DUPLICATE_LOAD, history, &main);
    finding->message = describe(duplicate);
    finding->advice =
        g_strdup(is_spelled ? "Use one spelling, or normalize keys before looking them up."
                            : "Look for the loaded copy first, and share it.");
    show_copies(history, copies, culprits, finding->details);
    fold(history, findings, finding, copies);
}

void find_duplicates(const struct history *history, struct findings *findings)
{
    /* An unload that was lost would make a copy of every later load. */
    if (context_process(history->context, history->process)->damaged)
        return;
    g_autoptr(GArray) duplicates = copies_find(history);
    if (!duplicates->len)
        return;
    struct culprits *culprits = culprits_new(history->context);
    EACH (const struct duplicate, duplicate, duplicates)
        for (unsigned i = 1; i < duplicate->copies->len; i++) {
            const struct stay *later = duplicate->copies->pdata[i];
            culprits_accuse(culprits, context_stack(history->context, later->load_stack));
        }
    culprits_excuse_loads(culprits, history);
    EACH (const struct duplicate, duplicate, duplicates)
        add_finding(history, findings, duplicate, culprits);
    culprits_free(culprits);
}
