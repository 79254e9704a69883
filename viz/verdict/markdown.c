/* Writes a verdict as GitHub Flavored Markdown, for a job's summary or a review comment. */
#include "verdict/verdict.h"
#include "words.h"
#include "writers.h"

#include <string.h>

/* These keep a summary far below GitHub's limit of 1 MiB. */
enum { MOST_ROWS = 100, MOST_DETAILS = 10 };

static bool is_markup(const char *text, const char *at)
{
    bool follows_letter = at > text && g_ascii_isalnum(at[-1]);
    if (*at == '_')
        return !follows_letter;
    if (*at == ':' || *at == '.') /* these would start a link */
        return g_str_has_prefix(at, "://") ||
               (*at == '.' && at - text >= 3 && g_ascii_strncasecmp(at - 3, "www", 3) == 0);
    return strchr("\\`*[]|~#$", *at) || (at == text && strchr("+-=", *at));
}

static void put_text(FILE *file, const char *text)
{
    g_autofree char *printable = viz_printable(text);
    for (const char *at = printable; *at; at++) {
        if (strchr("<>&", *at))
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", file);
        else
            fprintf(file, "%s%c", is_markup(printable, at) ? "\\" : "", *at);
    }
}

static void put_row(FILE *file, const char *const *cells)
{
    for (; *cells; cells++) {
        fputs("| ", file);
        put_text(file, *cells);
        fputc(' ', file);
    }
    fputs("|\n", file);
}

static void put_rest(FILE *file, unsigned count)
{
    if (count > MOST_ROWS)
        fprintf(file, "\nAnd %u more.\n", count - MOST_ROWS);
}

static void put_findings(const struct viz_output *output, const GPtrArray *findings)
{
    if (findings->len)
        fputs("\n| Result | Kind | Where | Amount |\n|---|---|---|---|\n", output->file);
    for (unsigned i = 0; i < MIN(findings->len, MOST_ROWS); i++) {
        const struct viz_finding *finding = &((const struct viz_node *)findings->pdata[i])->finding;
        g_autofree char *where = words_value(viz_frame(finding->site), output->root);
        g_autofree char *amount = words_amount(finding);
        const char *result = finding->outcome == VIZ_PASSED ? viz_severity_name(finding->severity)
                                                            : viz_outcome_name(finding->outcome);
        put_row(output->file, (const char *[]){result, finding->kind, where, amount, NULL});
    }
    put_rest(output->file, findings->len);
}

static void put_checks(FILE *file, const GPtrArray *checks)
{
    fputs("\n| Result | Check | Detail |\n|---|---|---|\n", file);
    for (unsigned i = 0; i < checks->len; i++) {
        const struct viz_node *node = checks->pdata[i];
        put_row(file, (const char *[]){viz_outcome_name(node->check.outcome), node->label,
                                       node->check.message, NULL});
    }
}

static void put_item(FILE *file, const char *start, const char *text)
{
    if (!text)
        return;
    fputs(start, file);
    put_text(file, text);
    fputc('\n', file);
}

static void put_frame(const struct viz_output *output, const char *start,
                      const struct viz_frame *frame)
{
    g_autofree char *words = frame ? words_frame(frame, output->root) : NULL;
    put_item(output->file, start, words);
}

static void put_details(const struct viz_output *output, const struct viz_finding *finding)
{
    FILE *file = output->file;
    put_item(file, "\n### ", finding->signature);
    put_item(file, "\n- Finding: ", finding->message);
    put_item(file, "- Why it fails: ", finding->reason);
    put_frame(output, "- Site: ", finding->site);
    for (size_t i = 1; i < finding->suspects.count; i++)
        put_frame(output, "- Or: ", finding->suspects.frames[i]);
    const char *label = words_release_label(finding);
    if (label) {
        g_autofree char *start = g_strdup_printf("- %c%s: ", g_ascii_toupper(*label), label + 1);
        put_frame(output, start, finding->release_site);
    }
    put_item(file, "- Advice: ", finding->advice);

    size_t left_out;
    g_autoptr(GPtrArray) frames =
        words_short_stack(&finding->stack, finding->site, SHORT_STACK_FRAMES, &left_out);
    if (frames->len)
        fputs("- Stack:\n", file);
    for (unsigned i = 0; i < frames->len; i++)
        put_frame(output, "  - ", frames->pdata[i]);
}

static void put_remark(FILE *file, const struct viz_node *list)
{
    fprintf(file, "\n### %s\n\n", list->label);
    for (unsigned i = 0; i < MIN(list->children->len, MOST_ROWS); i++)
        put_item(file, "- ", ((const struct viz_node *)list->children->pdata[i])->value.text);
    put_rest(file, list->children->len);
}

bool write_markdown(const struct viz_node *document, const struct viz_output *output,
                    G_GNUC_UNUSED GError **error)
{
    struct verdict verdict = verdict_open(document);
    put_item(output->file, "## track gate: ", verdict_field(document, "verdict").text);
    put_item(output->file, "\n", verdict.summary);
    put_findings(output, verdict.findings);
    put_checks(output->file, verdict.checks);
    for (unsigned i = 0, shown = 0; i < verdict.findings->len && shown < MOST_DETAILS; i++) {
        const struct viz_node *node = verdict.findings->pdata[i];
        if (node->finding.outcome == VIZ_FAILED) {
            put_details(output, &node->finding);
            shown++;
        }
    }
    for (unsigned i = 0; i < verdict.remarks->len; i++)
        put_remark(output->file, verdict.remarks->pdata[i]);
    verdict_close(&verdict);
    return true;
}
