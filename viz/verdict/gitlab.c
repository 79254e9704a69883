/* Writes a verdict as a GitLab Code Quality report. */
#include "verdict/verdict.h"
#include "words.h"
#include "writers.h"
#include "json/emitter.h"

/* Every issue needs a file, and what concerns the whole run has none but the job's. */
static const struct viz_frame job = {.file = ".gitlab-ci.yml"};

struct issue {
    const char *check, *description;
    const char *identity; /* the same in every run; of issues that share one, GitLab shows one */
    enum viz_severity severity;
    struct viz_frame place;
};

static void put_issue(struct emitter *json, struct issue issue)
{
    static const char *const severities[] = {"major", "minor", "info"};
    g_autofree char *description = viz_printable(issue.description);
    g_autofree char *fingerprint =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, issue.identity, -1);
    emit_open(json, NULL, '{');
    emit_text(json, "description", description);
    emit_text(json, "check_name", issue.check);
    emit_text(json, "fingerprint", fingerprint);
    emit_text(json, "severity", severities[issue.severity]);
    emit_open_line(json, "location", '{');
    emit_text(json, "path", words_path(issue.place.file ?: issue.place.module, json->root));
    emit_open(json, "lines", '{');
    emit_integer(json, "begin", issue.place.line ?: 1);
    emit_close(json, '}');
    emit_close(json, '}');
    emit_close(json, '}');
}

static void put_finding(struct emitter *json, const struct viz_finding *finding)
{
    if (finding->outcome != VIZ_SUPPRESSED)
        put_issue(json, (struct issue){finding->kind, finding->message, finding->signature,
                                       verdict_severity(finding), verdict_place(finding)});
}

static void put_check(struct emitter *json, const struct viz_node *check)
{
    g_autofree char *text = g_strconcat(check->label, ": ", check->check.message, NULL);
    const struct viz_frame *budget = check->check.place;
    if (check->check.outcome != VIZ_PASSED)
        put_issue(json,
                  (struct issue){budget ? "budget" : "check", text, budget ? check->label : text,
                                 VIZ_SEVERITY_ERROR, budget ? *budget : job});
}

static void put_remark(struct emitter *json, const struct viz_node *list)
{
    for (unsigned i = 0; i < list->children->len; i++) {
        const struct viz_node *item = list->children->pdata[i];
        g_autofree char *text = g_strconcat(list->label, ": ", item->value.text, NULL);
        put_issue(json, (struct issue){"note", text, text, VIZ_SEVERITY_NOTE, job});
    }
}

bool write_gitlab(const struct viz_node *document, const struct viz_output *output,
                  G_GNUC_UNUSED GError **error)
{
    struct verdict verdict = verdict_open(document);
    struct emitter json = {.file = output->file, .root = output->root};
    emit_open(&json, NULL, '[');
    for (unsigned i = 0; i < verdict.findings->len; i++)
        put_finding(&json, &((const struct viz_node *)verdict.findings->pdata[i])->finding);
    for (unsigned i = 0; i < verdict.checks->len; i++)
        put_check(&json, verdict.checks->pdata[i]);
    for (unsigned i = 0; i < verdict.remarks->len; i++)
        put_remark(&json, verdict.remarks->pdata[i]);
    emit_close(&json, ']');
    verdict_close(&verdict);
    return true;
}
