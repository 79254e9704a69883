/* Joins the names of fields through containers, and puts the steps into words. */
#include "analyses/owners/path.h"

#include "core/arrays.h"
#include "core/site.h"

static bool is_gap(const char *name)
{
    return g_strcmp0(name, "...") == 0;
}

static bool is_variable(const struct heap_field *field)
{
    return (field->root == ROOT_GLOBAL || field->root == ROOT_LOCAL) && field->name;
}

/* A container's storage is no step, so what lies in it goes on with the name of the container. */
static bool goes_on(const struct heap_field *before, const struct heap_field *field)
{
    return field->holder->is_storage && !before->root && !is_gap(before->name) &&
           !is_gap(field->name);
}

/* `fields` begins with a root. Returns where the next step begins. */
static unsigned add_step(const struct heap_tree *heap, const struct heap_field *const *fields,
                         unsigned count, unsigned at, GArray *path)
{
    const struct heap_field *first = fields[at];
    g_autoptr(GString) name = g_string_new(first->name);
    while (++at < count && goes_on(fields[at - 1], fields[at]))
        g_string_append(name, fields[at]->name ?: "");
    struct heap_step step = {first, first->holder,
                             .type = first->holder->is_storage ? NULL : first->holder->type};
    if (first->name)
        step.field =
            context_text(heap->context, name->str + (*name->str == '.' && !is_gap(name->str)));
    g_array_append_vals(path, &step, !step.field || *step.field);
    return at;
}

GArray *heap_path_by_share(const struct heap_tree *heap, const struct heap_share *share,
                           const struct heap_field *field)
{
    const struct heap_field *fields[2 * HEAP_DEEPEST];
    unsigned count = G_N_ELEMENTS(fields), at = count;
    for (;; field = field->holder->field) {
        if (share && field == share->held->field) {
            field = share->field;
            share = NULL;
        }
        fields[--at] = field;
        if (!field->holder)
            break;
    }
    GArray *path = g_array_new(FALSE, FALSE, sizeof(struct heap_step));
    struct heap_step root = {field, .field = is_variable(field) ? field->name : NULL};
    g_array_append_val(path, root);
    for (at++; at < count;)
        at = add_step(heap, fields, count, at, path);
    return path;
}

GArray *heap_path(const struct heap_tree *heap, const struct heap_field *field)
{
    return heap_path_by_share(heap, NULL, field);
}

GArray *heap_path_round_cycle(const struct heap_tree *heap, const struct heap_group *group)
{
    const struct heap_share *closer = heap_cycle_closer(group);
    return closer ? g_array_remove_index(heap_path(heap, closer->field), 0)
                  : g_array_new(FALSE, FALSE, sizeof(struct heap_step));
}

static char *root_words(const struct heap_field *root)
{
    const char *name = root->name;
    switch (root->root) {
    case ROOT_GLOBAL:
    case ROOT_LOCAL:
        return g_strconcat(name ?: "a variable", root->function ? " in " : NULL, root->function,
                           NULL);
    case ROOT_MODULE:
        return g_strconcat("a global of ", name ?: "some module", NULL);
    case ROOT_THREAD:
        return name ? g_strconcat("the thread ", name, NULL) : g_strdup("the main thread");
    case ROOT_KERNEL:
        return g_strdup("the kernel");
    case ROOT_KEPT:
        return g_strdup("kept on purpose");
    case ROOT_RUNTIME:
        return g_strdup("the loader or the allocator");
    case ROOT_PARENT:
        return g_strdup("memory from before the recording");
    case ROOT_LOST:
        return g_strdup("lost");
    case ROOT_CYCLE:
        return g_strdup("a lost cycle");
    default:
        return name ? g_strconcat("a mapping of ", name, NULL) : g_strdup("an anonymous mapping");
    }
}

static void append_step(GString *words, const char *step)
{
    g_string_append_printf(words, "%s%s", words->len ? " > " : "", step);
}

static void append_holder(GString *words, const struct heap_step *step)
{
    const struct viz_frame *site = site_of(step->holder->stack);
    if (step->holder->type) {
        append_step(words, step->holder->type);
    } else if (site && site->file) {
        g_autofree char *file = g_path_get_basename(site->file);
        append_step(words, "a block from ");
        g_string_append_printf(words, "%s:%u", file, site->line);
    } else {
        append_step(words, site ? "a block from " : "a block");
        g_string_append(words, site ? VIZ_WORDS(viz_frame(site)) : "");
    }
}

/* A holder is named where no field says what it is. `before` may be NULL. */
static void append_member(GString *words, const struct heap_step *before,
                          const struct heap_step *step)
{
    bool is_in_variable = step->holder->field->root && !step->holder->count;
    bool follows_a_name = before && before->field && !is_gap(before->field);
    bool names_holder =
        heap_is_lambda(step->holder) ||
        (!is_in_variable && (!step->field || (step->holder->type && !follows_a_name)));
    if (names_holder)
        append_holder(words, step);
    if (step->field && *step->field == '[' && (follows_a_name || names_holder))
        g_string_append(words, step->field);
    else if (step->field)
        append_step(words, step->field);
}

const char *heap_path_words_from(const struct heap_tree *heap, const GArray *path, unsigned from)
{
    g_autoptr(GString) words = g_string_new(NULL);
    const struct heap_step *steps = (const struct heap_step *)(void *)path->data;
    for (unsigned i = from; i < path->len; i++) {
        if (steps[i].holder) {
            append_member(words, i ? &steps[i - 1] : NULL, &steps[i]);
            continue;
        }
        /* An index goes with the name of a local: "levels[] in main". */
        struct heap_field root = *steps[i].first;
        bool has_index =
            steps[i].field && i + 1 < path->len && steps[i + 1].field && *steps[i + 1].field == '[';
        g_autofree char *indexed =
            has_index ? g_strconcat(root.name, steps[++i].field, NULL) : NULL;
        root.name = indexed ?: root.name;
        g_autofree char *text = root_words(&root);
        append_step(words, text);
    }
    return context_text(heap->context, words->str);
}

const char *heap_path_words(const struct heap_tree *heap, const GArray *path)
{
    return heap_path_words_from(heap, path, 0);
}

void heap_path_show(const GArray *path, struct viz_node *parent, const char *key)
{
    struct viz_node *list = viz_list(parent, key, NULL);
    EACH (const struct heap_step, step, path) {
        enum root_kind root = step->first->root;
        if (root == ROOT_LOST || root == ROOT_CYCLE)
            continue;
        struct viz_node *entry = viz_section(list, NULL, NULL);
        viz_field(entry, "type", NULL, viz_text(step->type));
        viz_field(entry, "field", NULL, viz_text(step->field));
        if (step->first->function)
            viz_field(entry, "function", NULL, viz_text(step->first->function));
        if (root && !step->field) {
            viz_field(entry, "root", NULL, viz_text(root_kind_words[root]));
            viz_field(entry, "name", NULL, viz_text(step->first->name));
        }
    }
}
