/* Puts the scan's path from a root to a site's blocks into words. */
#include "analyses/block_holders.h"

#include "analyses/block_holders.sql.h"
#include "core/arrays.h"
#include "core/next_step.h"
#include "core/numbers.h"
#include "core/site.h"

/* Teardown may free at exit what was held all run, so a scan at a mark can know more. */
static char *root_words(struct context *context, const struct holder_row *row)
{
    const char *name = row->name;
    const struct viz_frame *made = site_of(context_stack(context, row->stack));
    if (row->kind == ROOT_GLOBAL && name)
        return g_strconcat("the global ", name, NULL);
    if (row->kind == ROOT_MODULE && name)
        return g_strconcat("a global of ", name, NULL);
    if (row->kind == ROOT_THREAD)
        return name ? g_strconcat("the thread ", name, NULL) : g_strdup("the main thread");
    if (row->kind == ROOT_KERNEL)
        return g_strdup("the kernel, for an epoll set or a timer");
    if (row->kind == ROOT_KEPT)
        return g_strdup("a block that is kept on purpose");
    if (row->kind == ROOT_RUNTIME)
        return g_strdup("the loader or the allocator");
    if (row->kind == ROOT_PARENT)
        return g_strdup("memory from before the recording");
    if (made)
        return g_strconcat("a mapping made by ", VIZ_WORDS(viz_frame(made)), NULL);
    return name ? g_strconcat("a mapping of ", name, NULL) : g_strdup("an anonymous mapping");
}

/* The lines that allocated the blocks in between; NULL where some are left out or unknown. */
static GPtrArray *path_steps(struct context *context, const struct holder_row *row)
{
    GPtrArray *steps = g_ptr_array_new();
    const char *path = row->path;
    for (int64_t stack; number_next(&path, &stack);) {
        const struct viz_frame *step = site_of(context_stack(context, stack));
        if (!steps->len || steps->pdata[steps->len - 1] != step)
            g_ptr_array_add(steps, (void *)step);
    }
    return steps;
}

static struct heap_holder read_holder(struct context *context, const struct holder_row *row)
{
    g_autofree char *root = root_words(context, row);
    g_autoptr(GString) words = g_string_new(root);
    g_autoptr(GPtrArray) steps = path_steps(context, row);
    for (unsigned i = 0; i < steps->len; i++) {
        g_string_append(words, i ? " > " : ", through blocks from ");
        g_string_append(words, steps->pdata[i] ? VIZ_WORDS(viz_frame(steps->pdata[i])) : "...");
    }
    return (struct heap_holder){root_kind_words[row->kind], context_text(context, row->name),
                                context_text(context, words->str)};
}

struct heap_holder heap_holder_at_end(struct context *context, int64_t site)
{
    const struct holder_row *row = sql_holder(context->record, site, false);
    return row ? read_holder(context, row) : (struct heap_holder){0};
}

struct heap_holder heap_holder_in_scan(struct context *context, int64_t site, int64_t scan)
{
    const struct holder_row *row = sql_holder_in_scan(context->record, site, scan);
    return row ? read_holder(context, row) : (struct heap_holder){0};
}

void heap_holder_show(struct context *context, int64_t site, struct viz_node *list,
                      struct viz_node *hints)
{
    const struct holder_row *row = sql_holder(context->record, site, true);
    if (!row) {
        if (hints && sql_freed_before_scan(context->record, site))
            viz_paragraph(hints, VIZ_MUTED,
                          "Teardown freed them. To see who held them at a mark: %s",
                          next_step_running(context, "gate --scan marks"));
        return;
    }
    struct heap_holder holder = read_holder(context, row);
    struct viz_node *entry = viz_section(list, NULL, NULL);
    if (hints)
        viz_field(entry, NULL, "held by", viz_text(holder.words));
    viz_field(entry, "kind", NULL, viz_text(holder.kind));
    viz_field(entry, "name", NULL, viz_text(holder.name));
    viz_field(entry, "count", NULL, viz_count(row->count));
    struct viz_node *path = viz_list(entry, "path", NULL);
    g_autoptr(GPtrArray) steps = path_steps(context, row);
    EACH_POINTER (const struct viz_frame, step, steps)
        viz_field(path, NULL, NULL, viz_frame(step));
}
