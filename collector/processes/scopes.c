/* Pushes and pops. The three kinds nest apart from each other. */
#include "processes/scopes.h"

#include "state/misuses.h"

enum { MOST_PARENTS = 65536, MOST_TAGS = 32 };

void scopes_clear(struct scopes *scopes)
{
    g_clear_pointer(&scopes->parents.outer, g_array_unref);
    g_clear_pointer(&scopes->tags.outer, g_array_unref);
    *scopes = (struct scopes){0};
}

static bool push(struct nesting *nesting, const struct scope *current, guint limit)
{
    if (!nesting->outer)
        nesting->outer = g_array_new(FALSE, FALSE, sizeof *current);
    if (nesting->outer->len == limit) {
        nesting->ignored++;
        return false;
    }
    g_array_append_vals(nesting->outer, current, 1);
    return true;
}

/* Leaves in `restored` the scope to go back to. False if nothing was open. */
static bool pop(struct nesting *nesting, struct scope *restored)
{
    if (nesting->ignored) {
        nesting->ignored--;
        return true;
    }
    if (!nesting->outer || nesting->outer->len == 0)
        return false;
    *restored = g_array_index(nesting->outer, struct scope, nesting->outer->len - 1);
    g_array_set_size(nesting->outer, nesting->outer->len - 1);
    return true;
}

static void push_tag(struct scopes *scopes, struct run *run, const char *tag)
{
    if (!push(&scopes->tags, &scopes->current, MOST_TAGS) || !tag || !*tag)
        return;
    g_autofree char *path =
        scopes->current.tag ? g_strconcat(scopes->current.tag, "/", tag, NULL) : NULL;
    scopes->current.tag = run_text(run, path ?: tag);
}

/* Gives the name of the function that had nothing to close, or NULL. */
static const char *close_scope(struct scopes *scopes, enum wire_kind kind)
{
    struct scope restored = scopes->current;
    if (kind == WIRE_PARENT_POP) {
        if (!pop(&scopes->parents, &restored))
            return "track_parent_pop";
        scopes->current.parent = restored.parent;
    } else if (kind == WIRE_TAG_POP) {
        if (!pop(&scopes->tags, &restored))
            return "track_tag_pop";
        scopes->current.tag = restored.tag;
    } else {
        if (!scopes->keeps)
            return "track_keep_end";
        scopes->current.kept = --scopes->keeps > 0;
    }
    return NULL;
}

void scopes_apply(struct scopes *scopes, struct process *process, const struct event *event)
{
    if (event->kind == WIRE_PARENT_PUSH) {
        if (push(&scopes->parents, &scopes->current, MOST_PARENTS))
            scopes->current.parent = event->argument[0];
    } else if (event->kind == WIRE_TAG_PUSH) {
        push_tag(scopes, process->run, event->text[0]);
    } else if (event->kind == WIRE_KEEP_BEGIN) {
        scopes->keeps++;
        scopes->current.kept = true;
    } else {
        const char *unmatched = close_scope(scopes, event->kind);
        if (unmatched && !process->forked)
            misuses_add(process->misuses, &(struct misuse){.kind = MISUSE_UNBALANCED_SCOPE,
                                                           .type = unmatched,
                                                           .stack = event->stack});
    }
}
