/* Writes a verdict as GitHub Actions workflow commands, which become annotations. */
#include "verdict/verdict.h"
#include "words.h"
#include "writers.h"

#include <string.h>

#define SPECIAL_IN_MESSAGE "%\r\n"
#define SPECIAL_IN_PROPERTY SPECIAL_IN_MESSAGE ":,"

static void put_escaped(FILE *file, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            fprintf(file, "%%%02X", (unsigned)*text);
        else
            fputc(*text, file);
    }
}

static void put_property(FILE *file, const char *name, const char *value)
{
    g_autofree char *printable = viz_printable(value);
    fprintf(file, "%s=", name);
    put_escaped(file, printable, SPECIAL_IN_PROPERTY);
}

static void annotate(const struct viz_output *output, enum viz_severity severity,
                     const struct viz_frame *place, const char *title, const struct viz_node *node)
{
    static const char *const commands[] = {"error", "warning", "notice"};
    FILE *file = output->file;
    fprintf(file, "::%s ", commands[severity]);
    if (place && place->file) {
        put_property(file, "file", words_path(place->file, output->root));
        if (place->line)
            fprintf(file, ",line=%u", place->line);
        fputc(',', file);
    }
    put_property(file, "title", title);
    fputs("::", file);
    g_autofree char *text = verdict_text(node, output->root);
    put_escaped(file, text, SPECIAL_IN_MESSAGE);
    fputc('\n', file);
}

static void annotate_findings(const struct viz_output *output, const GPtrArray *findings,
                              bool wants_notes)
{
    for (unsigned i = 0; i < findings->len; i++) {
        const struct viz_node *node = findings->pdata[i];
        const struct viz_finding *finding = &node->finding;
        enum viz_severity severity = verdict_severity(finding);
        if (!verdict_excuses(finding) && (severity == VIZ_SEVERITY_NOTE) == wants_notes)
            annotate(output, severity, finding->site, finding->kind, node);
    }
}

bool write_github(const struct viz_node *document, const struct viz_output *output,
                  G_GNUC_UNUSED GError **error)
{
    struct verdict verdict = verdict_open(document);
    /* A step shows only the first few of each level, so checks and remarks precede findings. */
    for (unsigned i = 0; i < verdict.checks->len; i++) {
        const struct viz_node *check = verdict.checks->pdata[i];
        if (check->check.outcome != VIZ_PASSED)
            annotate(output, VIZ_SEVERITY_ERROR, check->check.place, check->label, check);
    }
    annotate_findings(output, verdict.findings, false);
    for (unsigned i = 0; i < verdict.remarks->len; i++) {
        const struct viz_node *remark = verdict.remarks->pdata[i];
        annotate(output, VIZ_SEVERITY_NOTE, NULL, remark->label, remark);
    }
    annotate_findings(output, verdict.findings, true);
    fprintf(output->file, "%s\n", verdict.summary);
    verdict_close(&verdict);
    return true;
}
