/* The sentences of the findings on references and objects. */
#include "finders/references/wording.h"

#include "analyses/holdings/holders.h"
#include "analyses/holdings/own_types.h"

static const char *shown_type(const struct holdings *holdings, uint32_t object)
{
    return own_type_of(holdings, object) ?: object_source(holdings, object)->type;
}

/* `Texture "wall.png"`, or with a count above 1, "12 Texture objects". */
static char *words_for_objects(const struct holdings *holdings, uint32_t example, int64_t count)
{
    const char *type = shown_type(holdings, example);
    type = g_strcmp0(type, "object") ? type : NULL; /* not "12 object objects" */
    if (count > 1)
        return g_strdup_printf("%s %s%sobjects", VIZ_WORDS(viz_count(count)),
                               VIZ_WORDS(viz_text(type)), type ? " " : "");
    const char *key = holdings_key(holdings, example);
    if (key)
        return g_strdup_printf("%s \"%s\"", VIZ_WORDS(viz_text(type ?: "object")),
                               VIZ_WORDS(viz_text(key)));
    return g_strdup_printf("1 %s", VIZ_WORDS(viz_text(type ?: "object")));
}

static char *references_message(const struct holdings *holdings, const struct cause *cause,
                                const char *objects)
{
    const struct hold *hold = hold_at(holdings, cause->example.hold);
    bool is_one = cause->count == 1;
    GString *text = g_string_new(NULL);
    if (cause->line_total > cause->count)
        g_string_printf(text, "%s of %s", VIZ_WORDS(viz_count(cause->count)),
                        VIZ_COUNTED(cause->line_total, "references"));
    else
        g_string_assign(text, VIZ_COUNTED(cause->count, "references"));
    g_string_append_printf(text, " %staken here %s, on %s",
                           cause->confidence == CONFIDENCE_AMBIGUOUS ? "probably " : "",
                           cause->piles_up ? "piled up"
                           : is_one        ? "was never released"
                                           : "were never released",
                           objects);
    g_autofree char *holder = words_for_holder(holdings, hold);
    if (hold->is_dead)
        g_string_append_printf(text, "; %s (%s) %s %s", is_one ? "its holder" : "their holders",
                               holder, is_one ? "was" : "were",
                               hold->holder == NO_INDEX ? "freed" : "destroyed");
    else if (place_is_global(holdings_place(holdings, hold->place)) && hold->holder == NO_INDEX)
        g_string_append_printf(text, "; held by the %s", holder);
    return g_string_free(text, FALSE);
}

static bool has_one_type(const struct holdings *holdings, const GArray *objects)
{
    const char *type = shown_type(holdings, g_array_index(objects, uint32_t, 0));
    for (unsigned i = 1; i < objects->len; i++)
        if (shown_type(holdings, g_array_index(objects, uint32_t, i)) != type)
            return false;
    return true;
}

static int64_t count_indirect(const struct cause *cause)
{
    int64_t count = 0;
    for (unsigned i = 0; i < cause->pinned->len; i++)
        count += g_array_index(cause->pinned, struct pinned, i).count;
    return count - cause->objects->len;
}

char *cause_message(const struct holdings *holdings, const struct cause *cause)
{
    int64_t count = cause->objects->len, indirect = count_indirect(cause);
    g_autofree char *objects = has_one_type(holdings, cause->objects)
                                   ? words_for_objects(holdings, cause->example.object, count)
                                   : g_strdup(VIZ_COUNTED(count, "objects"));
    g_autofree char *text = NULL;
    if (cause->kind == KIND_REF_CYCLE)
        text = g_strdup_printf("%s %s alive; the reference taken here closed the cycle", objects,
                               count == 1 ? "keeps only itself" : "keep only each other");
    else if (cause->counts_objects)
        text = g_strdup_printf("%s created here %s never destroyed", objects,
                               count == 1 ? "was" : "were");
    else
        text = references_message(holdings, cause, objects);
    if (indirect > 0)
        return g_strdup_printf("%s; this pins %s", text, VIZ_COUNTED(indirect, "more objects"));
    return g_steal_pointer(&text);
}

static const char *object_advice(const struct holdings *holdings, const struct cause *cause)
{
    if (object_at(holdings, cause->example.object)->most_references)
        return "Every reference came back, but nothing destroyed it. Check the cache or manager "
               "that should drop it, or call track_keep if it lives for ever on purpose.";
    if (count_indirect(cause) > 0)
        return "This is an owner that was never destroyed; what it pins will go with it. Find the "
               "way out that skips its destruction, or call track_keep if that is on purpose.";
    return "Find the way out that skips its destruction, or call track_keep if it lives for ever "
           "on purpose.";
}

static const char *reference_advice(const struct holdings *holdings, const struct cause *cause)
{
    const struct hold *hold = hold_at(holdings, cause->example.hold);
    const struct place *place = holdings_place(holdings, hold->place);
    if (hold->is_dead)
        return "Release the reference on every way to the holder's end. If it was handed to "
               "another holder, check that one, and say so with track_move.";
    if (!object_at(holdings, hold->object)->is_alive && hold->with != PAIRED_BY_HANDLE)
        return "The object was destroyed while this reference was held, so its holder has a "
               "dangling pointer. Release it first.";
    if (cause->piles_up || (hold->with == PAIRED_BY_HOLDER && hold->count > hold->holders))
        return "Check for a holder that takes again without releasing what it had, then for a "
               "queue or listener list that only grows.";
    if (place_is_global(place))
        return "A global or singleton holds it. Release it at shutdown, or take it between "
               "track_keep_begin and track_keep_end if it stays on purpose.";
    if (place)
        return "The holder lies in a block that is still allocated. Check for a queue or listener "
               "list that is never emptied, or an owner that was never destroyed.";
    if (hold->with == PAIRED_BY_HOLDER)
        return "The holder was probably a local variable. Check for an early return or error path "
               "that skips the release.";
    if (hold->with == PAIRED_BY_HANDLE)
        return "Check where the handle is stored: an owner that was never destroyed, a global or "
               "singleton, or a queue or listener list. track_bind would name the owner.";
    if (cause->confidence == CONFIDENCE_AMBIGUOUS)
        return "The counts fit more than one line. Passing a holder to track_ref and track_unref "
               "at the suspects would settle it.";
    return "Check for a path that skips the release, then for an owner that was never destroyed, "
           "a global or singleton, or a queue or listener list.";
}

char *cause_advice(const struct holdings *holdings, const struct cause *cause)
{
    const struct tracked *object = object_at(holdings, cause->example.object);
    if (cause->kind == KIND_REF_CYCLE)
        return g_strdup("Make one link of the cycle weak, or break it before the last holder "
                        "outside lets go.");
    if (cause->kind == KIND_UNRELEASED && state_is_loading(object->state))
        return g_strdup(
            "The load never finished, and it still holds a reference. Look in the loader: "
            "it must publish or fail every load, also one that was cancelled.");
    return g_strdup(cause->counts_objects ? object_advice(holdings, cause)
                                          : reference_advice(holdings, cause));
}

char *mistake_message(const struct finding *finding, const char *what)
{
    GString *text = g_string_new(finding->type ? VIZ_WORDS(viz_text(finding->type)) : "an object");
    if (finding->key)
        g_string_append_printf(text, " \"%s\"", VIZ_WORDS(viz_text(finding->key)));
    g_string_append_printf(text, " %s", what);
    if (finding->count > 1)
        g_string_append_printf(text, " (%s here)", VIZ_COUNTED(finding->count, "calls"));
    return g_string_free(text, FALSE);
}
