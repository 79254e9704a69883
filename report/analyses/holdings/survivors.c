/* Sums the references that concern one source by their holders. */
#include "analyses/holdings/survivors.h"

#include "analyses/holdings/holders.h"

enum { MOST_SHOWN = 3 };

struct holder_share {
    const struct hold *hold;
    int64_t count;
};

static const void *holder_identity(const struct holdings *holdings, const struct hold *hold)
{
    if (hold->holder != NO_INDEX)
        return object_source(holdings, hold->holder)->type;
    return holdings_place(holdings, hold->place);
}

static int largest_first(const void *a, const void *b)
{
    return ORDER(((const struct holder_share *)b)->count, ((const struct holder_share *)a)->count);
}

static GArray *sum_by_holder(const struct holdings *holdings, uint32_t source)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct holder_share));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < holdings->holds->len; i++) {
        const struct hold *hold = hold_at(holdings, i);
        const struct tracked *object = object_at(holdings, hold->object);
        const void *identity =
            hold->source == source || (object->source == source && object->is_alive)
                ? holder_identity(holdings, hold)
                : NULL;
        if (!identity)
            continue;
        if (!g_hash_table_contains(known, identity)) {
            g_hash_table_insert(known, (void *)identity, GUINT_TO_POINTER(shares->len));
            g_array_append_val(shares, ((struct holder_share){hold, 0}));
        }
        unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(known, identity));
        g_array_index(shares, struct holder_share, index).count += hold->count;
    }
    g_array_sort(shares, largest_first);
    return shares;
}

static void append_words(GString *text, const struct holdings *holdings,
                         const struct holder_share *share)
{
    g_autofree char *holder = words_for_holder(holdings, share->hold);
    const struct viz_frame *line = source_line(holdings, source_at(holdings, share->hold->source));
    g_string_append_printf(text, "%s%s%s (", text->len ? "; " : "",
                           share->hold->is_dead ? "dead " : "", holder);
    if (share->count)
        g_string_append_printf(text, "%s taken at %s)", VIZ_COUNTED(share->count, "references"),
                               VIZ_WORDS(viz_frame(line)));
    else
        g_string_append(text, "their parent)");
}

void survivors_show_holders(struct context *context, int64_t site, int64_t epoch,
                            struct viz_node *list)
{
    const struct holdings *holdings = holdings_at_end(context);
    uint32_t source = holdings_find_source(holdings, site);
    if (source == NO_INDEX)
        return;
    if (epoch != AT_THE_END)
        holdings =
            holdings_at(context, (struct moment){source_at(holdings, source)->process, epoch});
    g_autoptr(GArray) shares = sum_by_holder(holdings, source);
    g_array_set_size(shares, MIN(shares->len, MOST_SHOWN));
    g_autoptr(GString) text = g_string_new(NULL);
    struct viz_node *entry = NULL;
    EACH (const struct holder_share, share, shares) {
        struct holder holder = holder_of(holdings, share->hold);
        entry = viz_section(list, NULL, NULL);
        viz_field(entry, "kind", NULL, viz_text(holder.kind));
        viz_field(entry, "name", NULL, viz_text(holder.name));
        viz_field(entry, "count", NULL, viz_count(share->count));
        viz_list(entry, "path", NULL);
        append_words(text, holdings, share);
    }
    if (entry)
        viz_field(entry, NULL, "held by", viz_text(text->str));
}
