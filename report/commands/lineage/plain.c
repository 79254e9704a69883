/* Finds a type, a line or the blocks of findings in the heap snapshots, and draws their owners. */
#include "commands/lineage/plain.h"

#include "analyses/overview.h"
#include "analyses/owners/drawing.h"
#include "analyses/owners/inquiry.h"
#include "analyses/owners/keepers.h"
#include "cli/limit.h"
#include "finders/list.h"

static void add_stacks(const struct finding *finding, GHashTable *stacks)
{
    if (finding->stack->count)
        g_hash_table_add(stacks, (void *)finding->stack);
    EACH_POINTER (const struct finding, merged, finding->merged)
        add_stacks(merged, stacks);
}

static GHashTable *stacks_of_findings(struct context *context, const char *name)
{
    struct findings *findings = findings_of(context);
    g_autoptr(GPtrArray) wanted = choice_findings(findings, name);
    GHashTable *stacks = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct finding, finding, wanted)
        add_stacks(finding, stacks);
    findings_free(findings);
    return stacks;
}

/* Choices combine. */
static void narrow(struct inquiry *inquiry, const struct subject *subject)
{
    g_autoptr(GPtrArray) fitting = subject_groups(subject, inquiry->heap);
    g_autoptr(GHashTable) fits = g_hash_table_new(NULL, NULL);
    EACH_POINTER (struct heap_group, group, fitting)
        g_hash_table_add(fits, group);
    unsigned kept = 0;
    EACH_POINTER (struct heap_group, group, inquiry->groups)
        if (g_hash_table_contains(fits, group))
            inquiry->groups->pdata[kept++] = group;
    g_ptr_array_set_size(inquiry->groups, (int)kept);
}

static bool find(struct inquiry *inquiry, const struct choice *choice)
{
    const char *text = choice->key ?: choice->type;
    g_autoptr(GHashTable) stacks =
        choice->finding || !text ? stacks_of_findings(inquiry->context, choice->finding) : NULL;
    if (!inquiry_find(inquiry, &(struct subject){text, text ? NULL : stacks}))
        return false;
    if (choice->key && choice->type)
        narrow(inquiry, &(struct subject){.text = choice->type});
    if (text && stacks)
        narrow(inquiry, &(struct subject){.stacks = stacks});
    return inquiry->groups->len;
}

static struct viz_node *show(const struct inquiry *inquiry, unsigned limit, unsigned depth)
{
    struct viz_node *document = viz_document(NULL);
    overview_show_brief(inquiry->context, viz_section(document, "run", NULL));
    viz_field(document, "mark", NULL,
              viz_text(heap_snapshot_name(inquiry->context, &inquiry->heap->snapshot)));
    struct viz_node *head = viz_section(document, NULL, NULL);
    inquiry_show(inquiry, head, viz_list(document, "notes", NULL));
    owners_draw(inquiry->heap, inquiry->groups, depth, document);
    viz_list(document, "objects", NULL);
    viz_field(document, "objects_omitted", NULL, viz_count(0));
    g_autoptr(GPtrArray) keepers = keepers_of(inquiry->heap, inquiry->groups);
    struct viz_node *owners = viz_list(document, "owners", NULL);
    keepers_show(inquiry->heap, keepers, limit, OF_THE_SUBJECT, document, owners,
                 viz_list(document, "expired", NULL));
    limit_show_omitted(document, "owners", keepers->len, limit);
    return document;
}

struct viz_node *plain_lineage(struct context *context, const struct choice *choice, const char *at,
                               unsigned limit, unsigned depth)
{
    struct inquiry inquiry;
    bool is_found = inquiry_open(&inquiry, context, at, 0, NULL) && inquiry.candidates->len &&
                    find(&inquiry, choice);
    struct viz_node *document = is_found ? show(&inquiry, limit, depth) : NULL;
    inquiry_close(&inquiry);
    return document;
}

bool plain_is_known(struct context *context, const struct choice *choice)
{
    struct inquiry inquiry;
    bool is_found = inquiry_open(&inquiry, context, NULL, 0, NULL) && find(&inquiry, choice);
    inquiry_close(&inquiry);
    return is_found;
}
