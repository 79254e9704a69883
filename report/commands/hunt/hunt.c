/* track hunt: up to three runs, to see what leaks, how it is counted, and who took the count. */
#include "commands/gate/gate.h"
#include "commands/gate/subjects.h"
#include "commands/hunt/lessons.h"
#include "commands/hunt/replay.h"
#include "commands/list.h"
#include "commands/run/recording.h"
#include "core/arrays.h"
#include "finders/list.h"

#include <signal.h>
#include <sys/stat.h>

enum { RUNS = 3, KILLED = 128 };

struct trial {
    char *path;
    struct context *context;
    int status;
    struct outcome outcome;
    GPtrArray *libraries;
};

struct hunt {
    struct invocation *invocation;
    char *folder;
    struct replay replay;
    struct trial trials[RUNS];
};

/* `probe` is the text of a probe file, or NULL. */
static struct trial *run_once(struct hunt *hunt, unsigned number, const char *probe, GError **error)
{
    struct invocation *invocation = hunt->invocation;
    struct trial *trial = &hunt->trials[number];
    const char *kept = number ? NULL : invocation_option(invocation, "record");
    trial->path = kept ? g_strdup(kept) : g_strdup_printf("%s/run%u.db", hunt->folder, number + 1);
    g_autofree char *probe_path = g_build_filename(hunt->folder, "counts.json", NULL);
    if ((probe && !g_file_set_contents(probe_path, probe, -1, error)) ||
        !replay_begin(&hunt->replay, error))
        return NULL;
    trial->context =
        subjects_record(invocation, trial->path, &(struct more_probes){probe ? probe_path : NULL},
                        &trial->status, error);
    replay_end(&hunt->replay);
    if (!trial->context)
        return NULL;
    g_ptr_array_steal_index(invocation->contexts, 0);
    struct findings *findings = findings_of(trial->context);
    trial->outcome = lessons_outcome(trial->context, findings);
    trial->libraries = lessons_libraries(trial->context, findings);
    findings_free(findings);
    return trial;
}

/* Whether a later run can stand in for the first. If not, says why. */
static bool is_usable(const struct hunt *hunt, const struct trial *trial)
{
    const struct trial *first = hunt->trials;
    const char *gap = lessons_new_gap(trial->context, first->context);
    const char *why = trial->status != first->status ? "it ended with another status"
                      : gap                          ? gap
                      : !trial->outcome.leaks && !trial->outcome.open ? "it did not leak"
                                                                      : NULL;
    if (why)
        say("run %d is of no use: %s", (int)(trial - first) + 1, why);
    return !why;
}

static void say_how_to_repeat(const struct trial *trial, const char *counts)
{
    g_autoptr(GString) options = lessons_probe_options(trial->context);
    if (!options->len && !counts)
        return;
    say("for this answer in one run, give track gate%s%s", options->str,
        counts ? " --probe counts.json, with this in that file:" : "");
    if (counts)
        fprintf(stderr, "%s\n", counts);
}

/* The runs after the first. Gives the one to judge. */
static struct trial *pursue(struct hunt *hunt, GError **error)
{
    struct trial *first = hunt->trials;
    say("run 2: it leaks; looking for the reference counts of those blocks");
    g_autofree char *survey = lessons_survey(first->libraries);
    struct trial *second = run_once(hunt, 1, survey, error);
    if (!second || !is_usable(hunt, second))
        return second ? first : NULL;

    g_autoptr(GString) types = g_string_new(NULL);
    g_autofree char *counts =
        lessons_counts(second->context, second->outcome.grows, first->libraries, types);
    if (counts) {
        say("run 3: watching the counts of %s", types->str);
        struct trial *third = run_once(hunt, 2, counts, error);
        if (!third)
            return NULL;
        bool is_better = is_usable(hunt, third) && third->outcome.counted > first->outcome.counted;
        if (is_better) {
            say_how_to_repeat(third, counts);
            return third;
        }
    }
    say("%s, so the findings are those of run 1",
        counts ? "the counts told no more" : "those blocks have no count that changes");
    return first;
}

static struct trial *choose_run(struct hunt *hunt, GError **error)
{
    say("run 1: looking for leaks");
    struct trial *first = run_once(hunt, 0, NULL, error);
    if (!first || (!first->outcome.leaks && !first->outcome.open))
        return first;
    if (first->status == KILLED + SIGINT || first->status == KILLED + SIGTERM)
        say("it was interrupted, so it is not run again");
    else if (!first->outcome.open)
        say("one run is enough: it shows which lines keep what leaks");
    else
        return pursue(hunt, error);
    return first;
}

/* The first run went to --record, which has thereby passed every check on where a record may go. */
static bool keep_record(struct hunt *hunt, struct trial *chosen, GError **error)
{
    struct trial *first = hunt->trials;
    g_clear_pointer(&first->context, context_close);
    g_autoptr(GMappedFile) file = g_mapped_file_new(chosen->path, FALSE, error);
    g_autofree char *target = realpath(first->path, NULL);
    struct stat status;
    return file && g_file_set_contents_full(
                       target ?: first->path, g_mapped_file_get_contents(file),
                       (gssize)g_mapped_file_get_length(file), G_FILE_SET_CONTENTS_CONSISTENT,
                       stat(first->path, &status) == 0 ? (int)(status.st_mode & ACCESSPERMS)
                                                       : S_IRUSR | S_IWUSR,
                       error);
}

static bool open_chosen(struct hunt *hunt, int *status, GError **error)
{
    struct trial *chosen = choose_run(hunt, error);
    if (chosen == hunt->trials && chosen->outcome.counted)
        say_how_to_repeat(chosen, NULL);
    const char *kept = invocation_option(hunt->invocation, "record");
    if (!chosen || (kept && chosen != hunt->trials && !keep_record(hunt, chosen, error)))
        return false;
    struct context *context = invocation_open(hunt->invocation, kept ?: chosen->path, error);
    if (context)
        context->is_temporary = !kept;
    *status = chosen->status;
    return context;
}

static bool hunt_subjects(struct invocation *invocation, int *status, GError **error)
{
    if (!invocation->program)
        return fail(error, "the command is missing; usage: track hunt %s",
                    invocation->command->operands);
    struct hunt hunt = {invocation, .folder = g_dir_make_tmp("track-hunt-XXXXXX", error)};
    if (!hunt.folder)
        return false;
    bool is_open = replay_open(&hunt.replay, error) && open_chosen(&hunt, status, error);
    for (struct trial *trial = hunt.trials; trial < hunt.trials + RUNS; trial++) {
        g_clear_pointer(&trial->context, context_close);
        g_clear_pointer(&trial->libraries, g_ptr_array_unref);
        g_free(trial->path);
    }
    replay_close(&hunt.replay);
    subjects_remove_folder(hunt.folder);
    g_free(hunt.folder);
    return is_open;
}

static struct viz_node *run_hunt(struct invocation *invocation, GError **error)
{
    return gate_run(invocation, hunt_subjects, error);
}

const struct command command_hunt = {
    .name = "hunt",
    .operands = "-- COMMAND...",
    .summary = "Find the line that took a leaked reference, in up to three runs",
    .description = "Needs only -g. It has the options, formats and exit statuses of track gate.",
    .example = "track hunt -- ./game --headless --frames 600",
    .options = gate_options,
    .recording_options = recording_options,
    .program = PROGRAM_AFTER_DASHES,
    .offers = VIZ_NEEDS_VERDICT,
    .read = run_hunt,
};
