/* track why: who keeps something alive, and what that costs. */
#include "analyses/overview.h"
#include "analyses/owners/keepers.h"
#include "analyses/views/views.h"
#include "cli/limit.h"
#include "commands/list.h"
#include "commands/why/largest.h"
#include "commands/why/references.h"
#include "commands/why/scanned.h"

enum { DEFAULT_LIMIT = 30 };

/* The parts of the document, which are filled in any order. */
struct answer {
    struct inquiry inquiry;
    const char *typed; /* the subject, or NULL */
    unsigned limit;
    struct viz_node *head, *notes, *body, *owners, *expired;
    int64_t omitted;
};

static bool fail_to_match(const struct answer *answer, GError **error)
{
    const struct inquiry *inquiry = &answer->inquiry;
    struct context *context = inquiry->context;
    g_autofree char *misses = subject_near_misses(context, answer->typed);
    bool has_types = false;
    EACH (const struct heap_snapshot, snapshot, inquiry->snapshots)
        has_types |= snapshot->has_types;
    if (!inquiry->snapshots->len)
        return fail(
            error, "%s has no line, key or annotated type \"%s\"%s%s %s, so blocks have no types",
            context->path, answer->typed, misses, *misses ? "" : ".", scanned_why_no_more(context));
    const char *problem =
        moment_debug_problem(context, &g_array_index(inquiry->snapshots, struct heap_snapshot, 0));
    if (!has_types && !*misses && problem)
        return fail(error, "\"%s\" cannot be found in the program: %s", answer->typed, problem);
    if (!has_types && !*misses)
        return fail(error,
                    "\"%s\" cannot be found, as the program has no debug information: build it "
                    "with -g. Without a subject, track why shows what is known",
                    answer->typed);
    return fail(error, "nothing in the snapshots of %s has the type, line or key \"%s\"%s",
                context->path, answer->typed,
                *misses ? misses : "; what lives only between them needs a mark, or --cycle-on");
}

/* Whether the subject is in some snapshot other than those that were asked for. */
static bool is_alive_elsewhen(const struct answer *answer)
{
    struct inquiry whole;
    bool is_found = inquiry_open(&whole, answer->inquiry.context, NULL, 0, NULL) &&
                    inquiry_find(&whole, &(struct subject){.text = answer->typed});
    inquiry_close(&whole);
    return is_found;
}

static bool show_absence(struct answer *answer, bool is_known, GError **error)
{
    struct inquiry *inquiry = &answer->inquiry;
    bool is_narrowed = inquiry->at != NULL;
    if (!is_known && !subject_was_allocated(inquiry->context, answer->typed) &&
        !is_alive_elsewhen(answer))
        return fail_to_match(answer, error);
    const struct heap_snapshot *tried =
        is_narrowed && inquiry->candidates->len ? inquiry->candidates->pdata[0] : NULL;
    viz_paragraph(answer->notes, VIZ_PLAIN, "Nothing of \"%s\" was alive at %s.", answer->typed,
                  tried                                     ? moment_words(inquiry->context, tried)
                  : inquiry->snapshots->len && !is_narrowed ? "any snapshot"
                                                            : inquiry->named.words);
    return true;
}

/* A snapshot has blocks by their line, so it cannot tell which of them has a key. */
static enum keepers_of_what what_is_kept(const struct annotated *annotated,
                                         const GPtrArray *keepers)
{
    if (!annotated->objects)
        return OF_THE_SUBJECT;
    int64_t count = 0;
    EACH_POINTER (const struct keeper, keeper, keepers)
        count += keeper->pointers ? 0 : keeper->content.count;
    return annotated->is_key && keepers->len > 1 && count > annotated->objects->len ? OF_LIKE_BLOCKS
                                                                                    : OF_ITS_BLOCKS;
}

static void show_keepers(struct answer *answer, const struct annotated *annotated)
{
    const struct inquiry *inquiry = &answer->inquiry;
    g_autoptr(GPtrArray) keepers = keepers_of(inquiry->heap, inquiry->groups);
    enum keepers_of_what what = what_is_kept(annotated, keepers);
    if (what == OF_LIKE_BLOCKS && answer->owners->children->len)
        return; /* its references have told more surely */
    keepers_show(inquiry->heap, keepers, answer->limit, what, answer->body, answer->owners,
                 answer->expired);
    answer->omitted = keepers->len - MIN(keepers->len, answer->limit);
}

static void show_scanned(struct answer *answer)
{
    const struct inquiry *inquiry = &answer->inquiry;
    int64_t rows = scanned_show(inquiry->context, answer->typed, inquiry->named.name, answer->limit,
                                answer->body, answer->owners);
    answer->omitted = MAX(rows - answer->limit, 0);
    viz_paragraph(answer->notes, VIZ_CAUTION, "%s. %s", scanned_why_no_more(inquiry->context),
                  rows ? "So blocks have no types or fields, and a size is only their own."
                       : "No holder of a heap block is known.");
}

static bool fail_for_lack_of_snapshot(const struct inquiry *inquiry, GError **error)
{
    g_autofree char *names = inquiry_snapshot_names(inquiry);
    return fail(error,
                "no mark \"%s\" has a heap snapshot, as all do with --scan marks; there are: %s",
                inquiry->named.name, names);
}

static bool show_subject(struct answer *answer, const struct annotated *annotated, GError **error)
{
    struct inquiry *inquiry = &answer->inquiry;
    struct subject subject = {answer->typed, annotated->stacks};
    if (annotated->objects && annotated->is_key)
        subject.text = g_hash_table_size(annotated->stacks) ? NULL : annotated->type;
    if (annotated->objects)
        annotated_show(inquiry->context, annotated, answer->limit, answer->body, answer->owners);
    if (inquiry_find(inquiry, &subject))
        show_keepers(answer, annotated);
    if (inquiry->heap || annotated->objects)
        return true;
    if (inquiry->snapshots->len && !inquiry->candidates->len && !annotated->is_known)
        return fail_for_lack_of_snapshot(inquiry, error);
    if (!inquiry->snapshots->len && subject_was_allocated(inquiry->context, answer->typed)) {
        show_scanned(answer);
        return true;
    }
    return show_absence(answer, annotated->is_known, error);
}

static bool fill(struct answer *answer, GError **error)
{
    struct inquiry *inquiry = &answer->inquiry;
    if (answer->typed) {
        struct annotated annotated = annotated_find(inquiry, answer->typed);
        bool is_shown = show_subject(answer, &annotated, error);
        annotated_clear(&annotated);
        return is_shown;
    }
    annotated_show_hint(inquiry->context, answer->notes);
    if (!inquiry->snapshots->len) {
        show_scanned(answer);
        return true;
    }
    if (!inquiry->candidates->len)
        return fail_for_lack_of_snapshot(inquiry, error);
    inquiry_take_main(inquiry);
    answer->omitted =
        largest_show(inquiry->heap, answer->limit, answer->body, answer->owners, answer->expired);
    return true;
}

static int64_t bytes_of(const struct viz_node *entry)
{
    EACH_POINTER (const struct viz_node, member, entry->children)
        if (g_strcmp0(member->key, "bytes") == 0)
            return member->value.integer;
    return 0;
}

static int most_bytes_first(const void *left, const void *right)
{
    return ORDER(bytes_of(*(struct viz_node *const *)right),
                 bytes_of(*(struct viz_node *const *)left));
}

static void finish(struct answer *answer, struct viz_node *document)
{
    const struct inquiry *inquiry = &answer->inquiry;
    inquiry_show(inquiry, answer->head, answer->notes);
    g_ptr_array_sort(answer->owners->children, most_bytes_first);
    g_ptr_array_sort(answer->expired->children, most_bytes_first);
    limit_show_omitted(document, "owners", answer->omitted + answer->limit, answer->limit);
    struct viz_node *list = viz_list(document, "snapshots", NULL);
    EACH (const struct heap_snapshot, snapshot, inquiry->snapshots)
        if (inquiry->heap && snapshot->process == inquiry->heap->snapshot.process)
            moment_show(inquiry->context, snapshot, NULL, NULL, list);
    g_autofree char *names = inquiry_snapshot_names(inquiry);
    if (inquiry->heap && list->children->len > 1)
        viz_paragraph(document, VIZ_MUTED, "Snapshots for --at: %s.", names);
}

static bool read_pid(const struct invocation *invocation, gint64 *pid, GError **error)
{
    const char *text = invocation_option(invocation, "pid");
    return !text || g_ascii_string_to_signed(text, 10, 1, G_MAXINT32, pid, NULL) ||
           fail(error, "--pid takes a process id, not \"%.80s\"", text);
}

static struct viz_node *why(struct invocation *invocation, GError **error)
{
    struct answer answer = {.typed = invocation_operand(invocation, 1)};
    gint64 pid = 0;
    if (!invocation_limit(invocation, DEFAULT_LIMIT, &answer.limit, error) ||
        !read_pid(invocation, &pid, error))
        return NULL;
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context)
        return NULL;
    struct viz_node *document = viz_document(NULL);
    overview_show_brief(context, viz_section(document, "run", NULL));
    answer.head = viz_section(document, NULL, NULL);
    answer.notes = viz_list(document, "notes", NULL);
    answer.body = viz_section(document, NULL, NULL);
    answer.owners = viz_list(document, "owners", NULL);
    answer.expired = viz_list(document, "expired", NULL);
    if (inquiry_open(&answer.inquiry, context, invocation_option(invocation, "at"), pid, error) &&
        fill(&answer, error)) {
        finish(&answer, document);
        if (answer.inquiry.heap)
            views_show_owners(context, &answer.inquiry.heap->snapshot, invocation->format,
                              document);
    } else {
        g_clear_pointer(&document, viz_free);
    }
    inquiry_close(&answer.inquiry);
    return document;
}

const struct command command_why = {
    .name = "why",
    .operands = "RUN.db [TYPE | FILE:LINE | KEY]",
    .summary = "Show who keeps something alive, and what that costs",
    .description = "Without a subject it lists the largest owners of the heap. A TYPE needs no\n"
                   "namespace or template arguments, and may be a pattern. It shows the end, or\n"
                   "else the last snapshot in which the subject is alive.",
    .example = "track why run.db\n"
               "track why run.db Texture\n"
               "track why run.db hud.cpp:31 --at menu",
    .options =
        (const struct command_option[]){
            {.name = "at",
             .argument = "MARK",
             .help = "Show the last snapshot at this mark; or NAME#3, or end"},
            {.name = "pid", .argument = "PID", .help = "Show this process, not the largest"},
            {.name = "limit", .argument = "N", .help = "Show N owners (default: 30); 0 lists all"},
            {0},
        },
    .min_operands = 1,
    .max_operands = 2,
    .read = why,
};
