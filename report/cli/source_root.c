/* A checkout is known by its .git. */
#include "cli/source_root.h"

#include <string.h>

static char *checkout_around(const char *start)
{
    for (g_autofree char *folder = g_strdup(start); !g_str_equal(folder, "/");) {
        g_autofree char *marker = g_build_filename(folder, ".git", NULL);
        if (g_file_test(marker, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&folder);
        g_autofree char *child = folder;
        folder = g_path_get_dirname(child);
    }
    return NULL;
}

char *source_root_here(void)
{
    g_autofree char *here = g_get_current_dir();
    return checkout_around(here) ?: g_steal_pointer(&here);
}

char *source_root_for(const struct viz_node *document, const char *here)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    viz_collect(document, VIZ_FINDING, findings);
    const struct viz_node *first = findings->len ? findings->pdata[0] : NULL;
    const char *file = first && first->finding.site ? first->finding.site->file : NULL;
    if (!file || *file != '/' || (g_str_has_prefix(file, here) && file[strlen(here)] == '/'))
        return g_strdup(here);
    g_autofree char *whole = g_canonicalize_filename(file, NULL);
    return checkout_around(whole) ?: g_strdup(here);
}
