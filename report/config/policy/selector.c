/* Reads and applies selectors. */
#include "config/policy/selector.h"

#include "core/glob.h"

struct selector selector_read(struct item object)
{
    return (struct selector){
        .function = item_text(item_get(object, "function")),
        .file = item_text(item_get(object, "file")),
        .module = item_text(item_get(object, "module")),
        .type = item_text(item_get(object, "type")),
        .key = item_text(item_get(object, "key")),
        .tag = item_text(item_get(object, "tag")),
        .pool = item_text(item_get(object, "pool")),
    };
}

bool selector_needs_stack(const struct selector *selector)
{
    return selector->function || selector->file || selector->module;
}

bool selector_is_empty(const struct selector *selector)
{
    return !selector_needs_stack(selector) && !selector->type && !selector->key && !selector->tag &&
           !selector->pool;
}

enum group_kind selector_group(const struct selector *selector, const char **pattern)
{
    *pattern = selector->type ?: selector->tag ?: selector->pool ?: "*";
    if (selector_needs_stack(selector) || selector->key ||
        !!selector->type + !!selector->tag + !!selector->pool > 1)
        return GROUP_KINDS;
    return selector->type   ? GROUP_TYPE
           : selector->tag  ? GROUP_TAG
           : selector->pool ? GROUP_POOL
                            : GROUP_ALL;
}

static bool matches_stack(const struct selector *selector, const struct viz_stack *stack)
{
    for (size_t i = 0; stack && i < stack->count; i++) {
        const struct viz_frame *frame = stack->frames[i];
        if ((!selector->file || glob_matches_path(selector->file, frame->file)) &&
            (!selector->module || glob_matches_path(selector->module, frame->module)) &&
            (!selector->function || glob_matches_function(selector->function, frame->function)))
            return true;
    }
    return false;
}

static bool matches_tag(const char *pattern, const char *tag)
{
    g_autofree char *nested = g_strconcat(pattern, "/*", NULL);
    return glob_matches(pattern, tag) || glob_matches(nested, tag);
}

bool selector_matches(const struct selector *selector, const struct subject *subject)
{
    return (!selector->type || glob_matches(selector->type, subject->type)) &&
           (!selector->key || glob_matches(selector->key, subject->key)) &&
           (!selector->pool || glob_matches(selector->pool, subject->pool)) &&
           (!selector->tag || matches_tag(selector->tag, subject->tag)) &&
           (!selector_needs_stack(selector) || matches_stack(selector, subject->stack));
}

static const char *const keys[] = {SELECTOR_KEYS};

static const char *glob_at(const struct selector *selector, size_t index)
{
    const char *globs[] = {selector->function, selector->file, selector->module, selector->type,
                           selector->key,      selector->tag,  selector->pool};
    return globs[index];
}

char *selector_describe(const struct selector *selector)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (glob_at(selector, i))
            g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", keys[i],
                                   glob_at(selector, i));
    return g_string_free(text, FALSE);
}

void selector_show(const struct selector *selector, struct viz_node *parent)
{
    struct viz_node *section = viz_section(parent, "selector", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        viz_field(section, keys[i], NULL, viz_text(glob_at(selector, i)));
}
