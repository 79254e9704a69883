/* Findings as HTML. */
#include "html/html.h"
#include "words.h"

#include <string.h>

enum {
    OPEN_FINDINGS = 10,
    FULL_FINDINGS = 200,
    LISTED_FINDINGS = 1000,
    FULL_BYTES = 2500000, /* of the page so far; later findings lose their evidence */
};

/* Different signatures give different ids, which an address can hold as they are. */
static void put_id(struct html *html, const struct viz_finding *finding)
{
    markup(html->out, "finding-");
    for (const char *at = finding->signature; at && *at; at++) {
        if (g_ascii_isalnum(*at) || strchr(":._-", *at))
            g_string_append_c(html->out, *at);
        else
            g_string_append_printf(html->out, "~%02x", (unsigned char)*at);
    }
}

/* The class that gives it its colour. What the later of two runs lacks is no error any more. */
static const char *tone_of(const struct viz_finding *finding)
{
    return finding->fate == VIZ_FIXED       ? "fixed"
           : finding->fate == VIZ_UNCHECKED ? "unchecked"
                                            : viz_severity_name(finding->severity);
}

static void put_badge(struct html *html, const struct viz_finding *finding)
{
    const char *tone = tone_of(finding);
    markup(html->out, "<span class='badge %s'>%s%s</span> <span class='kind' title='%s'>%s</span> ",
           tone, finding->fate == VIZ_NEW ? "new " : "", tone, finding->meaning, finding->kind);
}

static void put_summary(struct html *html, const struct viz_finding *finding)
{
    g_autofree char *amount = words_amount(finding);
    markup(html->out, "<summary><span class='facts'>");
    put_badge(html, finding);
    const char *outcome = viz_outcome_name(finding->outcome);
    if (outcome)
        markup(html->out, "<span class='badge %s'>%s</span> ", outcome, outcome);
    markup(html->out, "<span class='muted'>%s</span> <a class='link' href='#", amount);
    put_id(html, finding);
    markup(html->out, "'>link</a></span><strong>%s</strong></summary>\n", finding->message);
}

static void put_text(struct html *html, const char *style, const char *label, const char *text)
{
    if (text)
        markup(html->out,
               "<div class='field %s'><span class='label'>%s</span><div>%s</div></div>\n", style,
               label, text);
}

static void put_details(struct html *html, const struct viz_node *finding, bool holders)
{
    unsigned heading = html->heading;
    html->heading = 0;
    for (unsigned i = 0; i < finding->children->len; i++) {
        const struct viz_node *child = finding->children->pdata[i];
        if ((child->role == VIZ_HOLDERS) == holders)
            html_node(html, child);
    }
    html->heading = heading;
}

static void put_evidence(struct html *html, const struct viz_node *node)
{
    const struct viz_finding *finding = &node->finding;
    bool has_suspects = finding->suspects.count > 1;
    if (finding->site && !has_suspects)
        html_site(html, "site", finding->site, SITE_LINES);
    for (size_t i = 0; has_suspects && i < finding->suspects.count; i++) {
        g_autofree char *label = g_strdup_printf("suspect %zu", i + 1);
        html_site(html, label, finding->suspects.frames[i], i ? 1 : SITE_LINES);
    }
    put_details(html, node, true);
    put_text(html, "advice", "advice", finding->advice);
    if (finding->stack.count)
        html_stack(html, "stack", &finding->stack, finding->site);
    const char *release_label = words_release_label(finding);
    if (release_label)
        html_site(html, release_label, finding->release_site, 2);
    put_details(html, node, false);
}

void html_finding(struct html *html, const struct viz_node *node)
{
    const struct viz_finding *finding = &node->finding;
    if (++html->findings > LISTED_FINDINGS)
        return;
    bool is_full = html->findings <= FULL_FINDINGS && html->out->len < FULL_BYTES;
    markup(html->out, "<details class='finding %s' id='", tone_of(finding));
    put_id(html, finding);
    markup(html->out, "'%s>",
           html->findings <= OPEN_FINDINGS && node->emphasis != VIZ_MUTED ? " open" : "");
    put_summary(html, finding);
    put_text(html, "", viz_outcome_name(finding->outcome) ?: "because", finding->reason);
    if (is_full) {
        put_evidence(html, node);
    } else {
        if (finding->site)
            html_site(html, "site", finding->site, 0);
        html_note(html, "The evidence was left out to keep the page small; text and JSON have it.");
    }
    put_text(html, "muted", "signature", finding->signature);
    markup(html->out, "</details>\n");
}

void html_finding_index(struct html *html, const GPtrArray *findings)
{
    markup(html->out, "<nav class='index' aria-label='Findings'>");
    for (unsigned i = 0; i < MIN(findings->len, LISTED_FINDINGS); i++) {
        const struct viz_finding *finding = &((struct viz_node *)findings->pdata[i])->finding;
        markup(html->out, "<a href='#");
        put_id(html, finding);
        markup(html->out, "'>");
        put_badge(html, finding);
        markup(html->out, "<span class='where'>%s</span></a>\n",
               VIZ_WORDS(viz_frame(finding->site)));
    }
    markup(html->out, "</nav>\n");
}

void html_findings_left_out(struct html *html)
{
    if (html->findings > LISTED_FINDINGS)
        html_note(html, "%s did not fit this page; text and JSON have them all.",
                  VIZ_COUNTED(html->findings - LISTED_FINDINGS, "lesser findings"));
}
