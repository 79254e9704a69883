/* The table of kinds. */
#include "core/kinds.h"

#include "input/spelling.h"

#define X(constant, name, severity, unit, traits, meaning, release_label) \
    {name, VIZ_SEVERITY_##severity, unit, traits, meaning, release_label},
const struct kind_info kind_table[KIND_LIMIT] = {KINDS(X)};
#undef X

bool kind_by_name(const char *name, enum kind *kind, GError **error)
{
    const char *names[KIND_LIMIT + 1] = {0};
    for (unsigned i = 0; i < KIND_LIMIT; i++)
        names[i] = kind_table[i].name;
    return spelling_find_value(name, names, "kind", kind, error);
}
