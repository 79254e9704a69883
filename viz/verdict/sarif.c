/* Writes a verdict as SARIF 2.1.0. */
#include "verdict/verdict.h"
#include "words.h"
#include "writers.h"
#include "json/emitter.h"

#include <string.h>

#define SCHEMA                                                    \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/" \
    "schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "SRCROOT"
#define BUDGET_RULE "budget"

/* In a message, braces make placeholders and "[text](target)" makes a link. */
static void put_message(struct emitter *json, const char *key, const char *text)
{
    g_autofree char *printable = viz_printable(text);
    const char *special = strstr(printable, "](") ? "[]\\" : "";
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *at = printable; *at; at++) {
        if (*at == '{' || *at == '}')
            g_string_append_c(escaped, *at);
        else if (strchr(special, *at))
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *at);
    }
    emit_open_line(json, key, '{');
    emit_text(json, "text", escaped->str);
    emit_close(json, '}');
}

static void put_uri(struct emitter *json, const char *path)
{
    g_autofree char *escaped = g_uri_escape_string(path, "/", FALSE);
    g_autofree char *uri = g_strconcat(*path == '/' ? "file://" : "", escaped, NULL);
    emit_text(json, "uri", uri);
    if (*path != '/')
        emit_text(json, "uriBaseId", ROOT_ID);
}

/* NULL for generated code. One location without a file makes GitHub reject the whole log. */
static const char *path_of(const struct viz_frame *frame)
{
    return frame->file ?: frame->module;
}

/* The members of a location. */
static void put_place(struct emitter *json, const struct viz_frame *frame)
{
    emit_open(json, "physicalLocation", '{');
    emit_open(json, "artifactLocation", '{');
    put_uri(json, words_path(path_of(frame), json->root));
    emit_close(json, '}');
    if (frame->file && frame->line) {
        emit_open(json, "region", '{');
        emit_integer(json, "startLine", frame->line);
        emit_close(json, '}');
    }
    emit_close(json, '}');
    if (frame->function) {
        emit_open(json, "logicalLocations", '[');
        emit_open(json, NULL, '{');
        emit_text(json, "fullyQualifiedName", frame->function);
        emit_text(json, "kind", "function");
        emit_close(json, '}');
        emit_close(json, ']');
    }
}

static void put_locations(struct emitter *json, struct viz_frame place)
{
    emit_open(json, "locations", '[');
    emit_open_line(json, NULL, '{');
    put_place(json, &place);
    emit_close(json, '}');
    emit_close(json, ']');
}

static void put_related(struct emitter *json, const struct viz_frame *frame, size_t id,
                        const char *meaning)
{
    if (!path_of(frame))
        return;
    emit_open_line(json, NULL, '{');
    emit_integer(json, "id", (int64_t)id);
    put_place(json, frame);
    put_message(json, "message", meaning);
    emit_close(json, '}');
}

static void put_stack(struct emitter *json, const struct viz_stack *stack)
{
    emit_open(json, "stacks", '[');
    emit_open(json, NULL, '{');
    emit_open(json, "frames", '[');
    for (size_t i = 0; i < stack->count; i++) {
        emit_open_line(json, NULL, '{');
        if (path_of(stack->frames[i])) {
            emit_open(json, "location", '{');
            put_place(json, stack->frames[i]);
            emit_close(json, '}');
        }
        if (stack->frames[i]->module)
            emit_text(json, "module", stack->frames[i]->module);
        emit_close(json, '}');
    }
    emit_close(json, ']');
    emit_close(json, '}');
    emit_close(json, ']');
}

static void put_fingerprint(struct emitter *json, const char *signature)
{
    emit_open_line(json, "partialFingerprints", '{');
    emit_text(json, "trackSignature/v1", signature);
    emit_close(json, '}');
}

static void put_finding(struct emitter *json, const struct viz_finding *finding, bool has_baseline)
{
    emit_open(json, NULL, '{');
    emit_text(json, "ruleId", finding->kind);
    emit_text(json, "level", viz_severity_name(verdict_severity(finding)));
    g_autofree char *text = g_strjoin(". ", finding->message, finding->advice, NULL);
    put_message(json, "message", text);
    put_locations(json, verdict_place(finding));
    emit_open(json, "relatedLocations", '[');
    if (finding->release_site)
        put_related(json, finding->release_site, 0, words_release_label(finding) ?: "released at");
    for (size_t i = 1; i < finding->suspects.count; i++)
        put_related(json, finding->suspects.frames[i], i, "Another suspect");
    emit_close(json, ']');
    if (finding->stack.count)
        put_stack(json, &finding->stack);
    put_fingerprint(json, finding->signature);
    if (has_baseline)
        emit_text(json, "baselineState", finding->outcome == VIZ_KNOWN ? "unchanged" : "new");
    emit_open_line(json, "properties", '{');
    emit_text(json, "confidence", finding->confidence);
    emit_integer(json, "count", finding->count);
    emit_text(json, "unit", finding->unit);
    emit_integer(json, "bytes", finding->bytes);
    emit_close(json, '}');
    emit_close(json, '}');
}

/* Only a budget has a file, the policy, and so the location that code scanning demands. */
static bool is_broken_budget(const struct viz_node *check)
{
    return check->check.outcome == VIZ_FAILED && check->check.place;
}

static void put_check(struct emitter *json, const struct viz_node *check, bool has_baseline)
{
    g_autofree char *text = g_strconcat(check->label, ": ", check->check.message, NULL);
    emit_open(json, NULL, '{');
    emit_text(json, "level", "error");
    put_message(json, "message", text);
    if (is_broken_budget(check)) {
        emit_text(json, "ruleId", BUDGET_RULE);
        put_locations(json, *check->check.place);
        put_fingerprint(json, check->label);
        if (has_baseline)
            emit_text(json, "baselineState", "new");
    }
    emit_close(json, '}');
}

static void put_rule(struct emitter *json, const char *id, const char *meaning)
{
    emit_open(json, NULL, '{');
    emit_text(json, "id", id);
    put_message(json, "shortDescription", meaning);
    put_message(json, "fullDescription", meaning);
    put_message(json, "help", meaning);
    emit_close(json, '}');
}

static void put_tool(struct emitter *json, const GPtrArray *findings)
{
    emit_open(json, "tool", '{');
    emit_open(json, "driver", '{');
    emit_text(json, "name", "libtrack");
    emit_text(json, "version", TRACK_VERSION_TEXT);
    emit_open(json, "rules", '[');
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < findings->len; i++) {
        const struct viz_finding *finding = &((const struct viz_node *)findings->pdata[i])->finding;
        if (g_hash_table_add(kinds, (void *)finding->kind))
            put_rule(json, finding->kind, finding->meaning);
    }
    put_rule(json, BUDGET_RULE, "A budget of the policy is exceeded");
    emit_close(json, ']');
    emit_close(json, '}');
    emit_close(json, '}');
}

static void put_remark(struct emitter *json, const struct viz_node *list)
{
    for (unsigned i = 0; i < list->children->len; i++) {
        const struct viz_node *item = list->children->pdata[i];
        g_autofree char *text = g_strconcat(list->label, ": ", item->value.text, NULL);
        emit_open(json, NULL, '{');
        emit_text(json, "level", "note");
        put_message(json, "message", text);
        emit_close(json, '}');
    }
}

static void put_invocation(struct emitter *json, const struct verdict *verdict)
{
    const GPtrArray *checks = verdict->checks;
    bool successful = true;
    emit_open(json, "invocations", '[');
    emit_open(json, NULL, '{');
    emit_open(json, "toolExecutionNotifications", '[');
    for (unsigned i = 0; i < checks->len; i++) {
        const struct viz_node *check = checks->pdata[i];
        if (check->check.outcome != VIZ_PASSED && !is_broken_budget(check)) {
            put_check(json, check, false);
            successful = false;
        }
    }
    for (unsigned i = 0; i < verdict->remarks->len; i++)
        put_remark(json, verdict->remarks->pdata[i]);
    emit_close(json, ']');
    emit_flag(json, "executionSuccessful", successful);
    emit_close(json, '}');
    emit_close(json, ']');
}

/* Suppressed findings are left out: code scanning would open an alert for each all the same. */
static void put_results(struct emitter *json, const struct verdict *verdict, bool has_baseline)
{
    emit_open(json, "results", '[');
    for (unsigned i = 0; i < verdict->findings->len; i++) {
        const struct viz_node *node = verdict->findings->pdata[i];
        if (node->finding.outcome != VIZ_SUPPRESSED)
            put_finding(json, &node->finding, has_baseline);
    }
    for (unsigned i = 0; i < verdict->checks->len; i++)
        if (is_broken_budget(verdict->checks->pdata[i]))
            put_check(json, verdict->checks->pdata[i], has_baseline);
    emit_close(json, ']');
}

bool write_sarif(const struct viz_node *document, const struct viz_output *output,
                 G_GNUC_UNUSED GError **error)
{
    struct verdict verdict = verdict_open(document);
    struct emitter json = {.file = output->file, .root = output->root};
    emit_open(&json, NULL, '{');
    emit_text(&json, "$schema", SCHEMA);
    emit_text(&json, "version", "2.1.0");
    emit_open(&json, "runs", '[');
    emit_open(&json, NULL, '{');
    put_tool(&json, verdict.findings);

    g_autofree char *folder = g_build_filename(output->root, "/", NULL);
    emit_open_line(&json, "originalUriBaseIds", '{');
    emit_open(&json, ROOT_ID, '{');
    put_uri(&json, folder);
    emit_close(&json, '}');
    emit_close(&json, '}');

    put_invocation(&json, &verdict);
    put_results(&json, &verdict, verdict_field(document, "baseline").text != NULL);
    emit_close(&json, '}');
    emit_close(&json, ']');
    emit_close(&json, '}');
    verdict_close(&verdict);
    return true;
}
