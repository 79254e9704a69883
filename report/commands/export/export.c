/* track export: a record in the formats of other viewers. */
#include "analyses/overview.h"
#include "cli/output.h"
#include "commands/export/profile.h"
#include "commands/export/timeline.h"
#include "commands/list.h"

#include <unistd.h>

enum format { FORMAT_PPROF, FORMAT_FOLDED, FORMAT_CHROME };
static const char *const format_names[] = {"pprof", "folded", "chrome", NULL};

struct request {
    unsigned format, space, value;
};

static bool choose_format(const struct invocation *invocation, unsigned *format, GError **error)
{
    static const struct {
        const char *ending;
        enum format format;
    } endings[] = {{".pb.gz", FORMAT_PPROF},
                   {".pprof", FORMAT_PPROF},
                   {".folded", FORMAT_FOLDED},
                   {".json", FORMAT_CHROME}};
    if (invocation_option(invocation, "format"))
        return invocation_choice(invocation, "format", format_names, format, error);
    g_autofree char *path = g_ascii_strdown(invocation_option(invocation, "output") ?: "", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        *format = endings[i].format;
        if (g_str_has_suffix(path, endings[i].ending))
            return true;
    }
    return fail(error, "export needs --format pprof, folded or chrome");
}

static bool read_request(const struct invocation *invocation, struct request *request,
                         GError **error)
{
    *request = (struct request){.value = PROFILE_DEFAULT_VALUE};
    if (!choose_format(invocation, &request->format, error))
        return false;
    if (request->format == FORMAT_CHROME &&
        (invocation_option(invocation, "space") || invocation_option(invocation, "value")))
        return fail(error, "--space and --value are for pprof and folded; a trace shows all");
    return invocation_choice(invocation, "space", profile_spaces, &request->space, error) &&
           invocation_choice(invocation, "value", profile_values, &request->value, error);
}

/* What the viewer's user must know. Not every format has room for it, so it is also said. */
static GPtrArray *caveats(struct context *context)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) gaps = overview_gaps(context);
    for (unsigned i = 0; i < gaps->len; i++)
        g_ptr_array_add(lines, g_strconcat("incomplete: ", gaps->pdata[i], NULL));
    if (context_is_sampled(context))
        g_ptr_array_add(lines, g_strdup("the run was sampled, so the figures are estimates"));
    for (unsigned i = 0; i < lines->len; i++)
        say("%s", (char *)lines->pdata[i]);
    return lines;
}

static bool write_export(struct context *context, const struct request *request, FILE *file,
                         GError **error)
{
    if (request->format == FORMAT_PPROF && isatty(fileno(file)))
        return fail(error, "pprof is a binary format; name a file with -o");
    g_autoptr(GPtrArray) comments = caveats(context);
    if (request->format == FORMAT_CHROME) {
        struct viz_trace *trace = viz_trace_begin(file);
        timeline_write(context, trace);
        viz_trace_end(trace, comments);
        return record_check(context->record, error);
    }
    struct viz_profile profile = profile_of(context, request->space, request->value);
    profile.comments = comments;
    bool written = record_check(context->record, error);
    if (written && request->format == FORMAT_PPROF)
        written = viz_write_pprof(&profile, file, error);
    else if (written && viz_write_folded(&profile, file) == 0)
        say("no stack has a \"%s\" figure above zero; --value and --space choose others",
            profile_values[request->value]);
    g_array_unref(profile.samples);
    return written;
}

static bool export(struct invocation *invocation, GError **error)
{
    struct request request;
    if (!read_request(invocation, &request, error))
        return false;
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    struct output output;
    if (!context || !output_check(invocation, error) ||
        !output_open(&output, invocation_option(invocation, "output"), error))
        return false;
    if (write_export(context, &request, output.file, error))
        return output_close(&output, error);
    output_abandon(&output);
    return false;
}

const struct command command_export = {
    .name = "export",
    .operands = "RUN.db",
    .summary = "Write a record for pprof, flame graphs or Perfetto",
    .description = "pprof and folded give memory by call stack; chrome gives a timeline. Without\n"
                   "--format, -o's ending decides: .pb.gz, .pprof, .folded or .json.",
    .example = "track export run.db --format pprof -o heap.pb.gz\n"
               "track export run.db --format folded --value peak\n"
               "track export run.db --format chrome -o trace.json",
    .options =
        (const struct command_option[]){
            {.name = "format",
             .argument = "NAME",
             .help = "pprof, folded or chrome",
             .choices = format_names},
            {.name = "output", .argument = "FILE", .help = "Write to FILE", .letter = 'o'},
            {.name = "value",
             .argument = "FIGURE",
             .help = "live (the default), live-count, peak, lost, allocated or allocations",
             .choices = profile_values},
            {.name = "space",
             .argument = "SPACE",
             .help = "heap (the default), mapping, file, thread, pool or objects",
             .choices = profile_spaces},
            {0},
        },
    .min_operands = 1,
    .max_operands = 1,
    .takes_settings = true,
    .act = export,
};
