/*
 * A loss is the program's unless something shows that the program never had the block, and that
 * the loss does not repeat with its calls. docs/internals/libraries.md lists the evidence.
 */
#include "finders/lost/library_losses.h"

#include "analyses/probe_evidence.h"
#include "core/arrays.h"
#include "core/glob.h"
#include "core/installed.h"
#include "finders/list.h"
#include "finders/lost/library_losses.sql.h"

#include <string.h>

struct loss {
    struct context *context;
    const struct finding *finding;
    int64_t site;
    const char *executable;
    struct cut_stack stack;

    /* About the call that the program made. */
    const char *function;
    enum call_verb verb;
    bool keeps_result, takes_pointer;
    struct call_summary call;

    const char *library; /* the path of the one that the evidence points to */
};

static bool is_many(const struct loss *loss, int64_t count)
{
    return (double)count >= context_threshold(loss->context, THRESHOLD_LIBRARY_MIN_REPEATS);
}

/* Where the code could not be read, the name on the stack is all that there is. */
static void read_call(struct loss *loss)
{
    loss->function = loss->stack.entry ? loss->stack.entry->function : NULL;
    loss->takes_pointer = true;
    const char *caller = loss->stack.caller.count ? loss->stack.caller.frames[0]->module : NULL;
    EACH_ROW (row, sql_call(loss->context->record, loss->site, caller)) {
        loss->function = context_text(loss->context, row->function) ?: loss->function;
        loss->keeps_result = row->keeps_result;
        loss->takes_pointer = row->takes_pointer;
    }
    loss->verb = call_verb(loss->function);
}

/* Such as GLib, when it only allocates for its caller. */
static bool only_allocates(const struct viz_frame *frame)
{
    return frame_owner(frame) == OWNER_RUNTIME ||
           glob_matches("libglib-2*", file_name_of(frame->module ?: ""));
}

static const char *allocating_library(const struct loss *loss)
{
    for (size_t i = 0; i < loss->stack.inside.count; i++)
        if (!only_allocates(loss->stack.inside.frames[i]))
            return loss->stack.inside.frames[i]->module;
    return loss->stack.entry->module;
}

static bool passes_through(struct viz_stack stack, const char *module)
{
    for (size_t i = 0; i < stack.count; i++)
        if (g_strcmp0(stack.frames[i]->module, module) == 0)
            return true;
    return false;
}

/* What a call hands out is made near its entry. A loss further in, in another library, is not it.
 */
static bool lies_beyond(const struct loss *loss, struct viz_stack product)
{
    return product.count && product.count < loss->stack.inside.count &&
           loss->library != loss->stack.entry->module && !passes_through(product, loss->library);
}

static bool is_in_constructor(const struct loss *loss)
{
    bool is_in_library = false;
    const struct viz_stack *stack = loss->finding->stack;
    for (size_t i = 0; i < stack->count - loss->stack.caller.count; i++) {
        const struct viz_frame *frame = stack->frames[i];
        if (is_in_library && glob_matches("ld-*.so*", file_name_of(frame->module ?: "")))
            return true;
        is_in_library |= frame_owner(frame) != OWNER_RUNTIME;
    }
    return false;
}

static const char *hidden_evidence(struct loss *loss, bool *repeats)
{
    const struct hidden_row *row =
        sql_hidden(loss->context->record, loss->site, loss->finding->process);
    if (!row || row->count < loss->finding->count)
        return NULL;
    const char *module = context_text(loss->context, row->path);
    if (!is_installed_library(&(struct viz_frame){.module = module}, loss->executable))
        return NULL;
    loss->library = module;
    if (row->how == HIDING_OFFSET)
        return "it keeps them by their distance from other blocks, not by pointers";
    *repeats = is_many(loss, row->unloads) && is_many(loss, loss->finding->count);
    return "its variables held them until it was unloaded";
}

/* GIO's threads make the results of asynchronous calls, in functions that have no names. */
static bool is_asynchronous_result(const struct loss *loss)
{
    for (size_t i = 0; i < loss->stack.inside.count; i++) {
        const struct viz_frame *frame = loss->stack.inside.frames[i];
        const char *library = file_name_of(frame->module ?: "");
        if (!only_allocates(frame) && !glob_matches("libgobject-2*", library))
            return glob_matches("libgio-2*", library);
    }
    return false;
}

/* A stack that was cut short does not end in the runtime, and may well have had a caller. */
static const char *evidence_without_caller(const struct loss *loss, bool *repeats)
{
    const struct viz_stack *stack = loss->finding->stack;
    if (frame_owner(stack->frames[stack->count - 1]) != OWNER_RUNTIME)
        return NULL;
    if (is_in_constructor(loss))
        return "they were allocated while it was loaded or unloaded";
    *repeats = (double)loss->finding->count >
               context_threshold(loss->context, THRESHOLD_LIBRARY_MAX_THREADS);
    /* A thread of the program may have jumped to the function, leaving no frame. */
    return loss->verb == VERB_MAKES || is_asynchronous_result(loss)
               ? NULL
               : "no code of the program was on the stack";
}

/* A failure is reported through an argument, whatever else the function does. */
static bool may_be_an_error_report(const struct loss *loss)
{
    for (size_t i = 0; i < loss->stack.inside.count; i++)
        if (glob_matches("*[eE]rror*", loss->stack.inside.frames[i]->function))
            return true;
    return false;
}

static bool hands_nothing_out(const struct loss *loss)
{
    if (loss->verb == VERB_MAKES || loss->keeps_result)
        return false;
    if (!loss->takes_pointer)
        return true;
    if (may_be_an_error_report(loss))
        return false;
    return loss->verb == VERB_ACTS || loss->verb == VERB_ENDS ||
           (loss->verb != VERB_PLAIN && lies_beyond(loss, loss->call.survivor));
}

/* Calls are not recorded, but each allocates its scratch blocks anew. */
static int64_t count_calls(const struct loss *loss)
{
    if (loss->verb == VERB_LOOPS)
        return loss->finding->count;
    if (loss->call.scratch.count && loss->call.scratch.count <= loss->stack.inside.count)
        return loss->call.scratch_count;
    return loss->verb == VERB_SETS_UP ? 1 : loss->finding->count;
}

static bool repeats_with_calls(const struct loss *loss)
{
    return is_many(loss, MIN(count_calls(loss), loss->finding->count));
}

/* If a block as near to the entry is left, that may be part of what the call handed out. */
static bool gave_result_back(const struct loss *loss)
{
    const struct call_summary *call = &loss->call;
    return lies_beyond(loss, call->given_back) &&
           (!call->never_freed.count || call->never_freed.count > call->given_back.count);
}

static const char *evidence_of_call(const struct loss *loss, bool *repeats)
{
    *repeats = repeats_with_calls(loss);
    if (is_in_constructor(loss))
        return "they were allocated while it was loaded or unloaded";
    if (hands_nothing_out(loss))
        return "the function that the program called hands nothing out";
    if (gave_result_back(loss) && !may_be_an_error_report(loss))
        return "the program gave back what the call handed out";
    return NULL;
}

static const char *find_evidence(struct loss *loss, struct library_calls *calls, bool *repeats)
{
    if (loss->stack.entry) {
        loss->library = allocating_library(loss);
        const char *evidence = hidden_evidence(loss, repeats);
        if (evidence)
            return evidence;
        loss->call = library_calls_summary(calls, loss->finding->process, loss->stack.caller);
        evidence = loss->stack.caller.count ? evidence_of_call(loss, repeats)
                                            : evidence_without_caller(loss, repeats);
        if (evidence)
            return evidence;
    }
    const struct viz_frame *internal =
        probes_internal_frame(loss->context, loss->finding->stack, loss->verb != VERB_MAKES);
    if (!internal)
        return NULL;
    loss->library = internal->module;
    *repeats = repeats_with_calls(loss);
    return "a probe file calls their stack internal";
}

/* The program was probably handed these. If not, a rule needs the library's name. */
static void name_maker(const struct loss *loss, struct finding *finding)
{
    const char *library = file_name_of(allocating_library(loss) ?: "?");
    const char *version = strstr(library, ".so.");
    g_autofree char *maker = g_strjoin(", under ", library, loss->function, NULL);
    viz_field(finding->details, NULL, "made by", viz_text(maker))->role = VIZ_HOLDERS;
    g_free(finding->advice);
    finding->advice = g_strdup_printf(
        "Look for a missing call that frees what %s gave. If the loss is the library's own, put "
        "leak:%.*s in a file for --suppressions.",
        loss->function ?: "it",
        (int)(version ? (size_t)(version - library) + strlen(".so") : strlen(library)), library);
}

void judge_library_loss(struct context *context, struct library_calls *calls, int64_t site,
                        struct finding *finding)
{
    const char *executable = context_process(context, finding->process)->executable;
    struct loss loss = {context, finding, site, executable,
                        .stack = cut_stack(finding->stack, executable)};
    read_call(&loss);
    bool repeats = false;
    const char *evidence = find_evidence(&loss, calls, &repeats);
    const char *library = file_name_of(loss.library ?: "?");
    if (evidence) {
        g_free(finding->advice);
        finding->advice = g_strdup_printf(
            repeats ? "These seem to be lost inside %s, since %s. But it happens again and again: "
                      "look for a missing call that cleans up, or for a newer version."
                    : "The program has nothing to free. They belong to %s: %s.",
            library, evidence);
    }
    if (!evidence && loss.stack.entry)
        name_maker(&loss, finding);
    if (evidence && !repeats) {
        finding->severity = VIZ_SEVERITY_NOTE;
        finding->library = library;
    }
    viz_field(finding->details, "library", NULL, viz_text(finding->library));
}

/* In a short run, a driver that starts up fills many windows. An event loop is one call too. */
static bool grew_within_one_call(struct loss *loss, struct library_calls *calls)
{
    if (!loss->stack.entry || call_verb(loss->stack.entry->function) == VERB_LOOPS)
        return false;
    loss->library = allocating_library(loss);
    struct call_summary call =
        library_calls_summary(calls, loss->finding->process, loss->stack.caller);
    return call.any_count == 1 || (lies_beyond(loss, call.any) && !is_many(loss, call.any_count));
}

void excuse_library_growth(struct context *context, struct findings *findings)
{
    struct library_calls *calls = library_calls_new(context);
    EACH_POINTER (struct finding, finding, findings->all) {
        if (finding->context != context || finding->kind != KIND_STAIR_STEP ||
            finding->severity != VIZ_SEVERITY_WARNING || finding->type || finding->pool)
            continue;
        const char *executable = context_process(context, finding->process)->executable;
        struct loss loss = {context, finding, .stack = cut_stack(finding->stack, executable)};
        if (!grew_within_one_call(&loss, calls))
            continue;
        finding->severity = VIZ_SEVERITY_NOTE;
        g_free(finding->advice);
        finding->advice =
            g_strdup_printf("It grew inside %s during one call, not with the program's calls.",
                            file_name_of(loss.library));
    }
    library_calls_free(calls);
}
