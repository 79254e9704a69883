/* Builds signatures from what no compiler option or edit elsewhere changes. */
#include "findings/signature.h"

#include <string.h>

/* Lambdas and the code that initializes globals are named differently by each compiler. */
static char *stable_name(const char *function)
{
    g_autofree char *name = viz_short_name(function);
    if (g_str_has_prefix(name, "__static_initialization_and_destruction") ||
        g_str_has_prefix(name, "__cxx_global_var_init") ||
        g_str_has_prefix(name, "_GLOBAL__sub_I_"))
        return g_strdup("(initializer)");
    bool is_lambda = strstr(name, "{lambda") || strstr(name, "'lambda") || strstr(name, "$_") ||
                     g_str_has_suffix(name, "operator()");
    return is_lambda ? g_strdup("operator()") : g_steal_pointer(&name);
}

char *signature_of_frame(const struct viz_frame *frame)
{
    const char *path = frame ? frame->file ?: frame->module : NULL;
    g_autofree char *base = g_path_get_basename(path ?: "?");
    char *version = path && !frame->file ? strstr(base, ".so.") : NULL;
    if (version)
        version[strlen(".so")] = '\0';
    g_autofree char *name = stable_name(frame && frame->function ? frame->function : "?");
    return g_strconcat(base, ":", name, NULL);
}

/* The first in the alphabet, since which type is the worst may change from run to run. */
static const char *stable_type(const struct finding *finding)
{
    const char *type = finding->type ?: finding->pool;
    for (unsigned i = 0; i < finding->merged->len; i++) {
        const char *other = stable_type(finding->merged->pdata[i]);
        type = other && (!type || strcmp(other, type) < 0) ? other : type;
    }
    return type;
}

static char *signature_at(const struct finding *finding, const struct viz_frame *site)
{
    g_autofree char *place = signature_of_frame(site);
    const char *type = stable_type(finding);
    g_autofree char *raw = g_strjoin(":", kind_table[finding->kind].name, place, type, NULL);
    return g_strdelimit(viz_printable(raw), "#", '_');
}

char *signature_at_caller(const struct finding *finding)
{
    bool is_past_site = false;
    for (size_t i = 0; i < finding->stack->count; i++) {
        const struct viz_frame *frame = finding->stack->frames[i];
        if (is_past_site && frame_owner(frame) < OWNER_WRAPPER)
            return signature_at(finding, frame);
        is_past_site |= frame == finding->site;
    }
    return NULL;
}

static int in_line_order(const void *left, const void *right)
{
    static const struct viz_frame nowhere;
    const struct finding *a = *(struct finding *const *)left, *b = *(struct finding *const *)right;
    const struct viz_frame *x = a->site ?: &nowhere, *y = b->site ?: &nowhere;
    return ORDER(a->suppression != NULL, b->suppression != NULL)
               ?: g_strcmp0(x->file, y->file) ?: ORDER(x->line, y->line) ?: ORDER(x->offset, y->offset);
}

void signatures_assign(GPtrArray *findings)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_sort(findings, in_line_order);
    for (unsigned i = 0; i < findings->len; i++) {
        struct finding *finding = findings->pdata[i];
        char *base = signature_at(finding, finding->site);
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(uses, base)) + 1;
        finding->signature = number == 1 ? g_strdup(base) : g_strdup_printf("%s#%u", base, number);
        g_hash_table_replace(uses, base, GUINT_TO_POINTER(number));
    }
}

char *signature_family(const char *signature)
{
    return g_strndup(signature, strcspn(signature, "#"));
}
