/* Finds the parts of a judged document. */
#include "verdict/verdict.h"

#include "writers.h"

#include <stdlib.h>

struct viz_value verdict_field(const struct viz_node *node, const char *key)
{
    for (unsigned i = 0; i < node->children->len; i++) {
        const struct viz_node *child = node->children->pdata[i];
        if (child->kind == VIZ_FIELD && g_strcmp0(child->key, key) == 0)
            return child->value;
    }
    return viz_null();
}

static bool is_remark(const struct viz_node *node)
{
    return node->kind == VIZ_LIST && node->label && node->children->len &&
           ((const struct viz_node *)node->children->pdata[0])->kind == VIZ_PARAGRAPH;
}

static void collect_remarks(const struct viz_node *section, GPtrArray *remarks)
{
    for (unsigned i = 0; i < section->children->len; i++) {
        struct viz_node *child = section->children->pdata[i];
        if (is_remark(child))
            g_ptr_array_add(remarks, child);
        else if (child->kind == VIZ_SECTION)
            collect_remarks(child, remarks);
    }
}

struct verdict verdict_open(const struct viz_node *document)
{
    struct verdict verdict = {verdict_field(document, "summary").text, g_ptr_array_new(),
                              g_ptr_array_new(), g_ptr_array_new()};
    viz_collect(document, VIZ_FINDING, verdict.findings);
    viz_collect(document, VIZ_CHECK, verdict.checks);
    collect_remarks(document, verdict.remarks);
    return verdict;
}

void verdict_close(struct verdict *verdict)
{
    g_ptr_array_unref(verdict->findings);
    g_ptr_array_unref(verdict->checks);
    g_ptr_array_unref(verdict->remarks);
}

char *verdict_text(const struct viz_node *node, const char *root)
{
    char *buffer = NULL;
    size_t size = 0;
    struct viz_output output = {.file = open_memstream(&buffer, &size), .root = root};
    if (!output.file)
        g_error("out of memory");
    struct viz_node *page = viz_section(NULL, NULL, NULL);
    viz_add(page, (struct viz_node *)node);
    write_text(page, &output, NULL);
    viz_free(page);
    fclose(output.file);
    char *text = g_strchomp(g_strdup(buffer));
    free(buffer);
    return text;
}

struct viz_frame verdict_place(const struct viz_finding *finding)
{
    const struct viz_frame *site = finding->site;
    if (site && site->file)
        return *site;
    for (size_t i = 0; i < finding->stack.count; i++)
        if (finding->stack.frames[i]->file && !finding->stack.frames[i]->foreign)
            return *finding->stack.frames[i];
    if (site && site->module)
        return *site;
    return (struct viz_frame){.module = finding->program && *finding->program ? finding->program
                                                                              : "unknown"};
}
