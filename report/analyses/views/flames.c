/* The measures that the flame graph can show. */
#include "analyses/views/flames.sql.h"
#include "analyses/views/parts.h"

struct measure {
    const char *label;
    enum space space;
    const char *figure;
    enum viz_type type;
};

static const struct measure measures[] = {
    {"Bytes at the peak", SPACE_HEAP, "peak", VIZ_BYTES},
    {"Live bytes", SPACE_HEAP, "live", VIZ_BYTES},
    {"Allocations", SPACE_HEAP, "count", VIZ_COUNT},
    {"Live in pools", SPACE_POOL, "live", VIZ_BYTES},
    {"Live in mappings", SPACE_MAPPING, "live", VIZ_BYTES},
    {"Live in mapped files", SPACE_FILE, "live", VIZ_BYTES},
    {"Live objects", SPACE_OBJECTS, "live", VIZ_BYTES},
};

static struct viz_node *new_measure(const char *label)
{
    static const struct viz_column columns[] = {{"stack", NULL}, {"value", NULL}, {0}};
    return viz_table(NULL, NULL, label, columns);
}

static void add_unless_empty(struct viz_node *flames, struct viz_node *table)
{
    if (table->table.cells->len)
        viz_add(flames, table);
    viz_free(table);
}

/* A finding's bytes include those of the stacks that were merged into it. */
static void add_leak(struct viz_node *table, const struct finding *finding)
{
    int64_t own = finding->bytes;
    for (unsigned i = 0; i < finding->merged->len; i++) {
        const struct finding *merged = finding->merged->pdata[i];
        if (merged->severity == VIZ_SEVERITY_NOTE || merged->bytes <= 0 || merged->bytes > own)
            continue;
        VIZ_ROW(table, viz_stack(merged->stack), viz_bytes(merged->bytes));
        own -= merged->bytes;
    }
    if (own > 0)
        VIZ_ROW(table, viz_stack(finding->stack), viz_bytes(own));
}

void flames_show(struct context *context, const struct leaks *leaks, struct viz_node *parent)
{
    struct viz_node *flames = viz_section(parent, NULL, NULL);
    flames->role = VIZ_FLAMES;
    struct viz_node *table = new_measure("Leaked bytes");
    for (unsigned i = 0; i < leaks->causes->len; i++)
        add_leak(table, leaks->causes->pdata[i]);
    add_unless_empty(flames, table);

    for (const struct measure *measure = measures; measure < measures + G_N_ELEMENTS(measures);
         measure++) {
        table = new_measure(measure->label);
        EACH_ROW (row, measure->space == SPACE_OBJECTS
                           ? sql_objects(context->record)
                           : sql_blocks(context->record, measure->space, measure->figure))
            VIZ_ROW(table, viz_stack(context_stack(context, row->stack)),
                    VIZ_VALUE(measure->type, integer, row->value));
        add_unless_empty(flames, table);
    }
    if (flames->children->len && context->processes->len > 1)
        viz_paragraph(flames, VIZ_MUTED, "The %s are added up, each at its own peak or end.",
                      VIZ_COUNTED(context->processes->len, "processes"));
}
