/* A function and its inlined copies are matched by name, since they may lie in different units. */
#include "probes/inlining.h"

#include "probes/decoded.h"
#include "symbols/tail_calls.h"
#include "symbols/text.h"

#include <dwarf.h>
#include <fnmatch.h>

/* Without link-time optimization, a function is inlined only in the unit that defines it. */
enum { LAST_UNIT_WORTH_READING = 32 << 20, DEEPEST_ENTRY = 256 };

struct search {
    const struct inlining_question *question;
    GHashTable *names, *files; /* of the functions */
    bool any_was_inlined;
    char *reason;
};

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

static const char *name_of(Dwarf_Die *die)
{
    return text_of(die, DW_AT_linkage_name) ?: text_of(die, DW_AT_name) ?: "";
}

static const struct function *function_in(const struct search *search, Dwarf_Die *die)
{
    const GArray *functions = search->question->functions;
    for (unsigned i = 0; i < functions->len; i++)
        if (dwarf_haspc(die, g_array_index(functions, struct function, i).address) == 1)
            return &g_array_index(functions, struct function, i);
    return NULL;
}

/* Clang drops an argument that is always the same, and leaves the symbol as it is. */
static bool has_constant_argument(Dwarf_Die *function)
{
    Dwarf_Die child;
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
            dwarf_hasattr(&child, DW_AT_const_value))
            return true;
    return false;
}

static int learn_function(Dwarf_Die *die, void *data)
{
    struct search *search = data;
    const struct function *function = function_in(search, die);
    if (!function)
        return DWARF_CB_OK;
    g_hash_table_add(search->names, (char *)name_of(die));
    if (dwarf_decl_file(die))
        g_hash_table_add(search->files, (char *)dwarf_decl_file(die));
    search->any_was_inlined |= dwarf_hasattr(die, DW_AT_abstract_origin);
    if (!search->reason && !function->is_exported &&
        (has_constant_argument(die) || number_of(die, DW_AT_calling_convention) == DW_CC_nocall)) {
        g_autofree char *name = source_name(function->symbol);
        search->reason = g_strdup_printf(
            "the compiler has changed the arguments of %s; declare it __attribute__((used))", name);
    }
    return DWARF_CB_OK;
}

static bool is_harmless_host(const struct search *search, Dwarf_Die *host)
{
    const struct inlining_question *question = search->question;
    Dwarf_Addr entry = 0;
    if (g_hash_table_contains(search->names, name_of(host)) ||
        (dwarf_entrypc(host, &entry) == 0 &&
         (!entry || g_hash_table_contains(question->hooked, GSIZE_TO_POINTER(entry)))))
        return true; /* at 0 lies what the linker has dropped */
    for (const char *const *pattern = question->own_code; pattern && *pattern; pattern++)
        if (fnmatch(*pattern, name_of(host), 0) == 0)
            return true;
    return question->own_code && g_hash_table_contains(search->files, dwarf_decl_file(host) ?: "");
}

static bool writes_memory(const struct decoded *decoded)
{
    for (size_t i = 0; i < decoded->is.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base != ZYDIS_REGISTER_RSP &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            return true;
    }
    return false;
}

static bool is_hooked(const struct search *search, uint64_t address)
{
    const GArray *functions = search->question->functions;
    for (unsigned i = 0; i < functions->len; i++) {
        const struct function *function = &g_array_index(functions, struct function, i);
        if (function->address == address && function_form(function) == FORM_WHOLE)
            return true;
    }
    return g_hash_table_contains(search->question->hooked, GSIZE_TO_POINTER(address));
}

/* Counts the calls of hooked functions in a range. False if the code has any other effect. */
static bool count_hooked_calls(const struct search *search, Dwarf_Die *host, uint64_t at,
                               uint64_t end, unsigned *calls)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (struct decoded decoded; at < end; at += decoded.is.length) {
        const uint8_t *code = code_at(search->question->file, at, end - at);
        if (!code ||
            !ZYAN_SUCCESS(
                ZydisDecoderDecodeFull(&decoder, code, end - at, &decoded.is, decoded.operands)) ||
            writes_memory(&decoded))
            return false;
        ZydisInstructionCategory category = decoded.is.meta.category;
        if (category != ZYDIS_CATEGORY_CALL && category != ZYDIS_CATEGORY_UNCOND_BR &&
            category != ZYDIS_CATEGORY_COND_BR)
            continue;
        uint64_t target = at + decoded.is.length + decoded.is.raw.imm[0].value.u;
        if (!decoded.is.raw.imm[0].is_relative)
            return false;
        if (is_hooked(search, target))
            ++*calls;
        else if (category == ZYDIS_CATEGORY_CALL || dwarf_haspc(host, target) != 1)
            return false;
    }
    return true;
}

/* As the sized form of operator delete does, which even -O1 inlines. */
static bool only_passes_on(const struct search *search, Dwarf_Die *copy, Dwarf_Die *host)
{
    unsigned calls = 0;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(copy, next, &base, &start, &end)) > 0;)
        if (!count_hooked_calls(search, host, start, end, &calls))
            return false;
    return calls > 0;
}

static void find_copies(struct search *search, Dwarf_Die *parent, Dwarf_Die *host, int depth)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end && !search->reason && depth < DEEPEST_ENTRY;
         end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && host &&
            g_hash_table_contains(search->names, name_of(&die)) &&
            !is_harmless_host(search, host) && !only_passes_on(search, &die, host)) {
            g_autofree char *name = source_name(name_of(&die));
            g_autofree char *caller = source_name(name_of(host));
            search->reason = g_strdup_printf(
                "%s was inlined into %s; declare it __attribute__((noinline))", name, caller);
        } else if (tag == DW_TAG_subprogram) {
            find_copies(search, &die, &die, depth + 1);
        } else if (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
                   tag == DW_TAG_namespace ||
                   (host && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type))) {
            find_copies(search, &die, host, depth + 1);
        }
    }
}

#define EACH_UNIT(die, dwarf) \
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &(die), NULL) == 0;)

char *inlining_find(Dwarf *dwarf, const struct inlining_question *question)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    struct search search = {question, names, files, question->reads_all, NULL};
    Dwarf_Die die;
    EACH_UNIT (die, dwarf)
        if (function_in(&search, &die))
            dwarf_getfuncs(&die, learn_function, &search, 0);
    g_hash_table_remove(names, "");
    EACH_UNIT (die, dwarf) {
        bool is_merged = g_strcmp0(dwarf_diename(&die), "<artificial>") == 0;
        bool is_suspect = question->reads_all || dwarf_dieoffset(&die) < LAST_UNIT_WORTH_READING ||
                          function_in(&search, &die);
        if (g_hash_table_size(names) && (is_merged || (search.any_was_inlined && is_suspect)))
            find_copies(&search, &die, NULL, 0);
    }
    return search.reason;
}
