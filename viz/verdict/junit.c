/* Writes a verdict as JUnit XML, in the dialect of Jenkins' junit-10.xsd. */
#include "markup.h"
#include "verdict/verdict.h"
#include "writers.h"

struct suite {
    GString *cases;
    const char *root;
    unsigned tests, failures, errors, skipped;
};

struct test_case {
    const char *group, *name, *type, *message;
    enum viz_outcome outcome;
    const struct viz_node *details;
};

static void add_text(GString *xml, const struct viz_node *node, const char *root)
{
    g_autofree char *text = verdict_text(node, root);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++)
        markup(xml, "%s\n", *line);
}

/* Counts the outcome, and gives the element that states it. */
static const char *count_outcome(struct suite *suite, enum viz_outcome outcome)
{
    suite->tests++;
    switch (outcome) {
    case VIZ_FAILED:
        suite->failures++;
        return "failure";
    case VIZ_INCOMPLETE:
        suite->errors++;
        return "error";
    case VIZ_SUPPRESSED:
    case VIZ_KNOWN:
        suite->skipped++;
        return "skipped";
    default:
        return "system-out";
    }
}

static void add_case(struct suite *suite, struct test_case test)
{
    GString *xml = suite->cases;
    const char *element = count_outcome(suite, test.outcome);
    markup(xml, "    <testcase classname=\"track.%s\" name=\"%s\" time=\"0\">\n      <%s",
           test.group, test.name, element);
    if (test.outcome != VIZ_PASSED)
        markup(xml, " type=\"%s\" message=\"%s\"", test.type, test.message);
    g_string_append_c(xml, '>');
    add_text(xml, test.details, suite->root);
    g_string_append_printf(xml, "</%s>\n    </testcase>\n", element);
}

static void add_cases(struct suite *suite, const struct verdict *verdict)
{
    for (unsigned i = 0; i < verdict->findings->len; i++) {
        const struct viz_node *node = verdict->findings->pdata[i];
        const struct viz_finding *finding = &node->finding;
        const char *message = verdict_excuses(finding) ? finding->reason : finding->message;
        add_case(suite, (struct test_case){finding->kind, finding->signature, finding->kind,
                                           message, finding->outcome, node});
    }
    for (unsigned i = 0; i < verdict->checks->len; i++) {
        const struct viz_node *node = verdict->checks->pdata[i];
        add_case(suite,
                 (struct test_case){"checks", node->label, viz_outcome_name(node->check.outcome),
                                    node->check.message, node->check.outcome, node});
    }
    g_string_append(suite->cases, "    <system-out>");
    for (unsigned i = 0; i < verdict->remarks->len; i++)
        add_text(suite->cases, verdict->remarks->pdata[i], suite->root);
    g_string_append(suite->cases, "</system-out>\n");
}

bool write_junit(const struct viz_node *document, const struct viz_output *output,
                 G_GNUC_UNUSED GError **error)
{
    struct verdict verdict = verdict_open(document);
    g_autoptr(GString) cases = g_string_new(NULL);
    struct suite suite = {.cases = cases, .root = output->root};
    add_cases(&suite, &verdict);
    verdict_close(&verdict);

    g_autofree char *totals =
        g_strdup_printf("name=\"track gate\" tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                        suite.tests, suite.failures, suite.errors);
    fprintf(output->file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<testsuites %s>\n  <testsuite %s skipped=\"%u\" time=\"0\">\n"
            "%s  </testsuite>\n</testsuites>\n",
            totals, totals, suite.skipped, cases->str);
    return true;
}
