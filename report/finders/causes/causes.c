/* Studies each process that has findings and snapshots, and puts causes in the place of their
 * parts. */
#include "finders/causes/causes.h"

#include "core/next_step.h"
#include "finders/causes/study.h"

/* Each comparison loads several snapshots, and nearly always the first explains all growth. */
enum { MOST_COMPARISONS = 4, MOST_TRIES = 16 };

struct gathering {
    struct findings *findings;
    GPtrArray *studies;
    GHashTable *explained; /* the stair-steps whose own stair has a cause */
    GHashTable *replaced;
    GHashTable *by_line; /* the findings of causes */
};

static void study_free(void *data)
{
    struct study *study = data;
    g_hash_table_unref(study->gains);
    g_ptr_array_unref(study->tallies);
    g_ptr_array_unref(study->causes);
    g_ptr_array_unref(study->trees);
    g_ptr_array_unref(study->losses);
    g_ptr_array_unref(study->growths);
    g_array_unref(study->snapshots);
    g_free(study);
}

static struct study *study_for(GPtrArray *studies, const struct finding *finding)
{
    struct context *context = (struct context *)finding->context;
    EACH_POINTER (struct study, study, studies)
        if (study->context == context && study->process == finding->process)
            return study;
    struct study study = {context,
                          finding->process,
                          heap_snapshots(context, finding->process),
                          g_ptr_array_new_with_free_func(g_free),
                          g_ptr_array_new(),
                          g_ptr_array_new_with_free_func((GDestroyNotify)heap_tree_free),
                          g_ptr_array_new_with_free_func((GDestroyNotify)cause_free),
                          g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_ptr_array_add(studies, g_memdup2(&study, sizeof study));
    return studies->pdata[studies->len - 1];
}

/* Annotated objects have their own holders, and code without lines has no types either. */
static bool is_of_plain_blocks(const struct finding *finding)
{
    return (finding->kind == KIND_LOST ||
            (finding->stair && stair_source(finding->stair)->matter == MATTER_HEAP)) &&
           finding->site && finding->site->file && !finding->library && !finding->bystander;
}

static void enlist(GPtrArray *studies, struct finding *settled, const struct finding *within)
{
    for (unsigned i = 0; within->stair && i <= within->stair->followers->len; i++) {
        const struct stair *stair = stair_part(within->stair, i);
        struct growth growth = {stair, settled, .leads = i == 0 && within == settled};
        if (stair_source(stair)->matter == MATTER_HEAP)
            g_ptr_array_add(study_for(studies, within)->growths, g_memdup2(&growth, sizeof growth));
    }
    EACH_POINTER (const struct finding, merged, within->merged)
        enlist(studies, settled, merged);
    EACH_POINTER (const struct finding, folded, within->folded)
        enlist(studies, settled, folded);
}

static void find_causes(struct study *study)
{
    causes_add_losses(study);
    unsigned comparisons = 0, tries = 0;
    EACH_POINTER (const struct growth, growth, study->growths) {
        if (growth->is_explained || comparisons == MOST_COMPARISONS || tries++ >= MOST_TRIES)
            continue;
        const struct heap_tree *heap = study_compare(study, growth);
        if (heap) {
            holders_find(study, heap);
            comparisons++;
        }
    }
    consequences_fold_storage(study);
    causes_blame(study);
    consequences_fold(study);
}

static void add_part(GPtrArray *parts, struct finding *part, bool is_suppressed)
{
    if ((part->suppression != NULL) == is_suppressed && !g_ptr_array_find(parts, part, NULL))
        g_ptr_array_add(parts, part);
}

/* The part that signs is a loss, or else the one at the cause's own line, or else the worst. */
static int signing_first(const void *left, const void *right, void *line)
{
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    return ORDER(a->kind, b->kind) ?: ORDER(b->site == line, a->site == line) ?: finding_compare(a, b);
}

static GPtrArray *parts_of(const struct gathering *gathering, const struct study *study,
                           const struct cause *cause, bool is_suppressed)
{
    GPtrArray *parts = g_ptr_array_new();
    EACH_POINTER (struct cause, joined, study->causes)
        if (joined->lost && cause_root(joined) == cause)
            add_part(parts, joined->lost, is_suppressed);
    EACH_POINTER (const struct heap_group, group, cause->groups) {
        const struct growth *growth = gain_of(study, group)->growth;
        if (growth && growth->finding->kind == KIND_STAIR_STEP &&
            g_hash_table_contains(gathering->explained, growth->finding))
            add_part(parts, growth->finding, is_suppressed);
    }
    g_ptr_array_sort_with_data(parts, signing_first, (void *)cause->line);
    return parts;
}

/* One line is one finding, also in several processes or records. The largest speaks for them. */
static void keep_one_for_line(struct gathering *gathering, struct finding *finding)
{
    const struct viz_frame *site = finding->site;
    char *key = g_strdup_printf("%d %d %s:%u", finding->kind, finding->suppression != NULL,
                                site->file ?: "", site->line);
    struct finding *other = g_hash_table_lookup(gathering->by_line, key);
    if (!other || (other->context == finding->context && other->process == finding->process)) {
        g_hash_table_insert(gathering->by_line, key, finding);
        return;
    }
    struct finding *larger = other->bytes >= finding->bytes ? other : finding;
    struct finding *smaller = larger == other ? finding : other;
    EACH_POINTER (struct finding, part, smaller->parts)
        add_part(larger->parts, part, part->suppression != NULL);
    cause_take_verdict(larger);
    if (larger->context == smaller->context) {
        larger->count += smaller->count;
        larger->bytes += smaller->bytes;
    }
    g_hash_table_insert(gathering->by_line, key, larger);
    g_hash_table_add(gathering->replaced, smaller);
}

/* The growth of annotated objects stays as it is, and only gains a path. */
static void complete_others(const struct study *study, const struct cause *cause)
{
    EACH_POINTER (const struct heap_group, group, cause->groups) {
        const struct growth *growth = gain_of(study, group)->growth;
        struct finding *finding = growth ? growth->finding : NULL;
        if (finding && finding->stair && stair_source(finding->stair)->matter != MATTER_HEAP &&
            !finding->holders && group == cause->kept) {
            finding->holders = cause_show_holders(cause);
            /* The annotations name a holder too, and better than a nameless root. */
            if (!cause->holder || !cause->holder->name)
                finding->holders->shown = VIZ_NEVER;
        }
    }
}

static void present(struct gathering *gathering, const struct study *study,
                    const struct cause *cause, bool is_suppressed)
{
    g_autoptr(GPtrArray) parts = parts_of(gathering, study, cause, is_suppressed);
    if (!parts->len)
        return;
    if (!is_suppressed && cause->top && cause->top->looks_counted && !owning_cycle_of(cause->top))
        findings_note(gathering->findings,
                      "What leaks has a reference count. For the line that took it: %s",
                      next_step_running(study->context, "hunt"));
    if (parts->len == 1 && parts->pdata[0] == cause->lost && !owning_cycle_of(cause->top)) {
        cause->lost->type = cause->type;
        return;
    }
    EACH_POINTER (struct finding, part, parts)
        g_hash_table_add(gathering->replaced, part);
    keep_one_for_line(gathering, cause_present(study, cause, parts, gathering->findings));
}

static void present_study(struct gathering *gathering, const struct study *study)
{
    EACH_POINTER (const struct cause, cause, study->causes) {
        if (cause->into || (!cause->lost && !cause->groups->len))
            continue;
        present(gathering, study, cause, false);
        present(gathering, study, cause, true);
        complete_others(study, cause);
    }
}

static void sort_out(struct gathering *gathering, GPtrArray *list)
{
    struct findings *findings = gathering->findings;
    for (unsigned i = list->len; i-- > 0;) {
        const struct finding *finding = list->pdata[i];
        GPtrArray *home = g_hash_table_contains(gathering->replaced, finding) ? findings->replaced
                          : finding->suppression                              ? findings->suppressed
                                                                              : findings->all;
        if (home != list)
            g_ptr_array_add(home, g_ptr_array_steal_index(list, i));
    }
    findings_sort(list);
}

void causes_gather(struct findings *findings)
{
    g_autoptr(GPtrArray) studies = g_ptr_array_new_with_free_func(study_free);
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) replaced = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_line = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct gathering gathering = {findings, studies, explained, replaced, by_line};
    const GPtrArray *lists[] = {findings->all, findings->suppressed};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        EACH_POINTER (struct finding, finding, lists[i]) {
            if (finding->kind == KIND_LOST && is_of_plain_blocks(finding))
                g_ptr_array_add(study_for(studies, finding)->losses, finding);
            enlist(studies, finding, finding);
        }
    }
    EACH_POINTER (struct study, study, studies) {
        if (!study->snapshots->len)
            continue;
        find_causes(study);
        EACH_POINTER (const struct growth, growth, study->growths)
            if (growth->leads && growth->is_explained && is_of_plain_blocks(growth->finding))
                g_hash_table_add(explained, growth->finding);
    }
    EACH_POINTER (const struct study, study, studies)
        present_study(&gathering, study);
    sort_out(&gathering, findings->all);
    sort_out(&gathering, findings->suppressed);
}
