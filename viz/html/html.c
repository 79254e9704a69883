/* Writes a document as one HTML file that needs nothing else. */
#include "html/html.h"

#include "html/data.h"
#include "html/page.css.h"
#include "html/script/axis.js.h"
#include "html/script/controls.js.h"
#include "html/script/data.js.h"
#include "html/script/drawing.js.h"
#include "html/script/flames.js.h"
#include "html/script/lifecycle.js.h"
#include "html/script/memory.js.h"
#include "html/script/owners.js.h"
#include "html/script/page.js.h"
#include "html/script/survivors.js.h"
#include "html/script/tables.js.h"
#include "html/script/timeline.js.h"
#include "html/script/tips.js.h"
#include "html/script/treemap.js.h"
#include "html/widgets.css.h"
#include "seen.h"
#include "source.h"
#include "writers.h"

static char *whole_script(void)
{
    return g_strconcat(FILE_data_js, FILE_controls_js, FILE_tips_js, FILE_memory_js,
                       FILE_drawing_js, FILE_axis_js, FILE_tables_js, FILE_survivors_js,
                       FILE_timeline_js, FILE_flames_js, FILE_lifecycle_js, FILE_treemap_js,
                       FILE_owners_js, FILE_page_js, NULL);
}

static char *fingerprint(const char *script)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

/* The policy lets the browser run our script alone, and fetch nothing. */
static void put_head(GString *out, const char *title, const char *script)
{
    g_autofree char *hash = fingerprint(script);
    markup(out,
           "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
           "script-src 'sha256-%s'; style-src 'unsafe-inline'; img-src data: blob:\">\n"
           "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
           "<link rel='icon' href='data:,'>\n<title>%s</title>\n<style>\n",
           hash, title);
    g_string_append(out, FILE_page_css);
    g_string_append(out, FILE_widgets_css);
    markup(out, "</style>\n</head>\n<body>\n");
}

static void collect_role(const struct viz_node *node, enum viz_role role, GPtrArray *found)
{
    if (node->role == role && is_seen(node, ON_PAGE))
        g_ptr_array_add(found, (void *)node);
    for (unsigned i = 0; i < node->children->len; i++)
        collect_role(node->children->pdata[i], role, found);
}

static GPtrArray *with_role(const struct viz_node *document, enum viz_role role)
{
    GPtrArray *found = g_ptr_array_new();
    collect_role(document, role, found);
    return found;
}

static void put_header(GString *out, const char *title, const GPtrArray *views)
{
    markup(out, "<header><span class='brand'>libtrack</span><h1>%s</h1>", title);
    if (views->len) {
        markup(out, "<nav aria-label='Views'><a href='#findings'>Findings</a>");
        for (unsigned i = 0; i < views->len; i++) {
            const struct viz_node *view = views->pdata[i];
            markup(out, "<a href='#%s'>%s</a>", view->key, view->label);
        }
        markup(out, "</nav>");
    }
    markup(out, "</header>\n");
}

static void put_opening(struct html *html, const struct viz_node *document)
{
    g_autoptr(GPtrArray) verdicts = with_role(document, VIZ_VERDICT);
    g_autoptr(GPtrArray) figures = with_role(document, VIZ_FIGURES);
    markup(html->out, "<div class='opening'>");
    for (unsigned i = 0; i < verdicts->len; i++) {
        const struct viz_node *verdict = verdicts->pdata[i];
        markup(html->out, "<p class='verdict %s'>%s</p>\n", viz_emphasis_name(verdict->emphasis),
               verdict->value.text);
    }
    for (unsigned i = 0; i < figures->len; i++) {
        markup(html->out, "<div class='figures'>");
        html_children(html, figures->pdata[i]);
        markup(html->out, "</div>\n");
    }
    markup(html->out, "</div>");
}

static void put_first_view(struct html *html, const struct viz_node *document)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    viz_collect(document, VIZ_FINDING, findings);
    bool has_index = findings->len > 1;
    markup(html->out, "<div class='view' id='findings'>\n");
    put_opening(html, document);
    markup(html->out, "<div class='%s'>", has_index ? "indexed" : "");
    if (has_index)
        html_finding_index(html, findings);
    markup(html->out, "<div>");
    if (document->label)
        markup(html->out, "<h2>%s</h2>\n", document->label);
    html_children(html, document);
    html_findings_left_out(html);
    markup(html->out, "</div></div></div>\n");
}

bool write_html(const struct viz_node *document, const struct viz_output *output,
                G_GNUC_UNUSED GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct html html = {.out = out,
                        .root = output->root,
                        .sources = sources_new(),
                        .data = data_new(output->root),
                        .heading = 2};
    g_autoptr(GPtrArray) views = with_role(document, VIZ_VIEW);
    g_autofree char *script = whole_script();
    const char *title = output->title ?: "libtrack";
    put_head(out, title, script);
    put_header(out, title, views);
    markup(out, "<main>\n");
    put_first_view(&html, document);
    for (unsigned i = 0; i < views->len; i++) {
        markup(out, "<div class='view' id='%s'>\n", ((struct viz_node *)views->pdata[i])->key);
        html_children(&html, views->pdata[i]);
        markup(out, "</div>\n");
    }
    fprintf(output->file, "%s</main>\n<script type='application/json' id='data'>", out->str);
    data_write(html.data, output->file);
    fprintf(output->file, "</script>\n<script>%s</script>\n</body>\n</html>\n", script);
    data_free(html.data);
    sources_free(html.sources);
    return true;
}
