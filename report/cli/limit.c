/* Reads --limit, and counts the rows beyond it. */
#include "cli/limit.h"

bool invocation_limit(const struct invocation *invocation, unsigned fallback, unsigned *limit,
                      GError **error)
{
    double given = fallback;
    if (!invocation_quantity(invocation, "limit", UNIT_COUNT, &given, error))
        return false;
    *limit = given > 0 && given < INT_MAX ? (unsigned)given : INT_MAX;
    return true;
}

void limit_show_omitted(struct viz_node *parent, const char *key, int64_t rows, unsigned limit)
{
    int64_t omitted = MAX(rows - limit, 0);
    g_autofree char *field = g_strconcat(key, "_omitted", NULL);
    viz_field(parent, field, NULL, viz_count(omitted));
    if (omitted)
        viz_paragraph(parent, VIZ_MUTED, "%s; --limit 0 lists all.",
                      VIZ_COUNTED(omitted, "more rows"));
}
