/* Lays weights over the site chooser. */
#include "analyses/waste/culprits.h"

#include "core/site.h"

struct culprits {
    struct context *context;
    struct site_chooser *chooser;
    GHashTable *known; /* stacks */
    GHashTable *sites; /* stack to frame */
};

static struct culprits *culprits_with(struct context *context, struct site_chooser *chooser)
{
    struct culprits *culprits = g_new(struct culprits, 1);
    *culprits = (struct culprits){context, chooser, g_hash_table_new(stack_hash, stack_equal),
                                  g_hash_table_new(NULL, NULL)};
    return culprits;
}

struct culprits *culprits_new(struct context *context)
{
    return culprits_with(context, site_chooser_new(context));
}

struct culprits *culprits_for_references(struct context *context)
{
    return culprits_with(context, site_chooser_for_references(context));
}

void culprits_free(struct culprits *culprits)
{
    site_chooser_free(culprits->chooser);
    g_hash_table_unref(culprits->known);
    g_hash_table_unref(culprits->sites);
    g_free(culprits);
}

void culprits_accuse(struct culprits *culprits, const struct viz_stack *stack)
{
    if (g_hash_table_add(culprits->known, (void *)stack))
        site_chooser_add(culprits->chooser, stack, true);
}

void culprits_excuse(struct culprits *culprits, const struct viz_stack *stack)
{
    if (g_hash_table_add(culprits->known, (void *)stack))
        site_chooser_add(culprits->chooser, stack, false);
}

void culprits_excuse_loads(struct culprits *culprits, const struct history *history)
{
    int64_t latest = 0;
    EACH (const struct stay, stay, history->stays) {
        if (stay->load_stack != latest)
            culprits_excuse(culprits, context_stack(culprits->context, stay->load_stack));
        latest = stay->load_stack;
    }
}

const struct viz_frame *culprits_site(struct culprits *culprits, const struct viz_stack *stack)
{
    const struct viz_frame *site = g_hash_table_lookup(culprits->sites, stack);
    if (!site) {
        site = site_chooser_pick(culprits->chooser, stack);
        g_hash_table_insert(culprits->sites, (void *)stack, (void *)site);
    }
    return site;
}

static void add_share(struct share *sum, const struct share *part)
{
    sum->count += part->count;
    sum->bytes += part->bytes;
    sum->key = sum->key == part->key ? sum->key : NULL;
}

static int heaviest_first(const void *a, const void *b, void *weight)
{
    return ORDER(share_weight(b, *(enum weight *)weight), share_weight(a, *(enum weight *)weight));
}

void shares_fold(GArray *shares, enum weight weight)
{
    g_autoptr(GHashTable) sums = g_hash_table_new(stack_hash, stack_equal);
    unsigned kept = 0;
    EACH (const struct share, share, shares) {
        struct share *sum = g_hash_table_lookup(sums, share->stack);
        if (sum) {
            add_share(sum, share);
        } else {
            sum = &g_array_index(shares, struct share, kept++);
            *sum = *share;
            g_hash_table_insert(sums, (void *)sum->stack, sum);
        }
    }
    g_array_set_size(shares, kept);
    g_array_sort_with_data(shares, heaviest_first, &weight);
}

static struct share sum_through(const GArray *shares, const struct share *model,
                                const struct viz_frame *site)
{
    struct share sum = *model;
    sum.site = site;
    EACH (const struct share, share, shares)
        if (share != model && stack_has(share->stack, site))
            add_share(&sum, share);
    return sum;
}

struct share culprits_main(struct culprits *culprits, GArray *shares, enum weight weight)
{
    enum { MOST_CANDIDATES = 16 };
    const struct share *model = NULL;
    struct share best = {0};
    int64_t total = 0;
    unsigned tried = 0;
    EACH (struct share, share, shares) {
        total += share_weight(share, weight);
        share->site = culprits_site(culprits, share->stack);
        if (tried++ >= MOST_CANDIDATES)
            continue;
        struct share sum = sum_through(shares, share, share->site);
        if (!model || share_weight(&sum, weight) > share_weight(&best, weight)) {
            model = share;
            best = sum;
        }
    }
    if (!model || !best.site || 2 * share_weight(&best, weight) > total)
        return best;
    bool is_caller = false;
    for (size_t i = 0; i < best.stack->count; i++) {
        const struct viz_frame *frame = best.stack->frames[i];
        if (is_caller && frame_owner(frame) == frame_owner(best.site)) {
            struct share sum = sum_through(shares, model, frame);
            if (2 * share_weight(&sum, weight) > total)
                return sum;
        }
        is_caller |= frame == best.site;
    }
    return best;
}

struct finding *findings_add_share(struct findings *findings, enum kind kind,
                                   const struct history *history, const struct share *share)
{
    const struct context *context = history->context;
    struct finding *finding = findings_add(findings, kind, history->process, share->stack);
    finding->site = share->site;
    finding->type = share->type;
    finding->key = share->key;
    finding->tag = share->tag;
    finding->pool = share->pool;
    finding->count = share->count;
    finding->bytes = share->bytes;
    bool is_damaged = context_process(context, history->process)->damaged;
    if (is_damaged || (share->type ? context->object_sample < 1 : context->heap_sample_bytes))
        finding->confidence = CONFIDENCE_INFERRED;
    return finding;
}
