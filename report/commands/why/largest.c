/* Each item says what letting go there would free, and what is held directly. */
#include "commands/why/largest.h"

#include "analyses/owners/keepers.h"
#include "analyses/owners/merged.h"
#include "core/arrays.h"

/* What is shared is worth a word from one part in so many. */
enum { NOTABLE_SHARE = 10 };

static void show_children(const struct owners *owners, const struct owner *above,
                          struct viz_node *parent)
{
    EACH_POINTER (const struct owner, child, above->children) {
        if (!child->is_chosen)
            continue;
        const struct owner *owner = owner_past_variable(child);
        struct content content = contents_main(owner->groups);
        g_autofree char *what = content_words(&content);
        g_autoptr(GString) text = g_string_new(VIZ_WORDS(viz_bytes(owner->bytes)));
        int64_t shared = owner->total_bytes - owner->bytes;
        if (shared > owner->total_bytes / NOTABLE_SHARE)
            g_string_append_printf(text, " (and %s shared)", VIZ_WORDS(viz_bytes(shared)));
        g_string_append_printf(text, "  %s%s%s", owner_label(owners, owner, above),
                               *what ? ": " : "", what);
        int64_t others = -content.count;
        EACH_POINTER (const struct heap_group, group, owner->groups)
            others += group->is_storage && !content.is_storage ? 0 : group->count;
        if (others > 0 && !content.is_storage)
            g_string_append_printf(text, " and %s", VIZ_COUNTED(others, "others"));
        if (owner->is_expired && !above->is_expired)
            g_string_append(text, ", with no owner left: weak pointers keep only the memory");
        show_children(owners, owner,
                      viz_tree(parent, owner->is_expired ? VIZ_MUTED : VIZ_PLAIN, content.site,
                               "%s", text->str));
    }
}

int64_t largest_show(const struct heap_tree *heap, unsigned limit, struct viz_node *parent,
                     struct viz_node *list, struct viz_node *expired)
{
    struct owners *owners = owners_merge(heap);
    int64_t omitted = owners_choose(owners, limit);
    show_children(owners, owners->top,
                  viz_list(parent, NULL, "The largest owners, by what letting go would free"));
    EACH_POINTER (const struct owner, owner, owners->all) {
        if (!owner->is_chosen)
            continue;
        g_autoptr(GArray) path = heap_path(heap, owner->field);
        struct content content = contents_main(owner->groups);
        keeper_show_entry(path, &content, owner->bytes, owner->total_bytes,
                          owner->is_expired ? expired : list);
    }
    owners_free(owners);
    return omitted;
}
