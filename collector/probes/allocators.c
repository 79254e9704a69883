/* With half of an allocator hooked, its blocks would look lost. So each is checked as a whole. */
#include "probes/allocators.h"

#include "probes/allocator_list.h"
#include "probes/inlining.h"
#include "symbols/block_source.h"
#include "symbols/text.h"

#include <string.h>

struct planning {
    struct probes *probes;
    struct allocator_request request;
    GArray *patches;
    GHashTable *hooked; /* addresses */
};

/* The functions of one allocator. */
struct family {
    enum wire_allocator allocator;
    GArray *functions, *calls; /* struct function, and the wire_heap_call of each */
    const char *const *own_code;
    bool is_named;
};

static struct family family_new(enum wire_allocator allocator)
{
    return (struct family){allocator, g_array_new(false, false, sizeof(struct function)),
                           g_array_new(false, false, sizeof(struct wire_heap_call)), NULL, false};
}

static void family_clear(struct family *family)
{
    g_array_unref(family->functions);
    g_array_unref(family->calls);
}

static const struct function *function_at(const struct family *family, unsigned index)
{
    return &g_array_index(family->functions, struct function, index);
}

static struct wire_heap_call *call_at(const struct family *family, unsigned index)
{
    return &g_array_index(family->calls, struct wire_heap_call, index);
}

static bool has_address(const struct family *family, uint64_t address)
{
    for (unsigned i = 0; i < family->functions->len; i++)
        if (function_at(family, i)->address == address)
            return true;
    return false;
}

static bool has_action(const struct family *family, enum wire_heap_action action)
{
    for (unsigned i = 0; i < family->calls->len; i++)
        if (call_at(family, i)->action == action)
            return true;
    return false;
}

/* Gives whether the module has such a function. Of two names for one, the first counts. */
static bool add(const struct planning *planning, struct family *family, const char *pattern,
                struct wire_heap_call call)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct function));
    if (family->is_named)
        functions_find(planning->request.functions, pattern, true, found);
    else
        functions_find_symbol(planning->request.functions, pattern, found);
    call.allocator = family->allocator;
    for (unsigned i = 0; i < found->len; i++) {
        const struct function *function = &g_array_index(found, struct function, i);
        /* The copies that a compiler makes inside a known allocator serve only that. */
        bool is_inside = family->allocator == WIRE_ALLOCATOR_HEAP &&
                         call.action != WIRE_HEAP_INTERNAL && function_form(function) != FORM_WHOLE;
        if (is_inside || (call.action == WIRE_HEAP_UNKNOWN && !function->is_exported) ||
            has_address(family, function->address) ||
            g_hash_table_contains(planning->hooked, GSIZE_TO_POINTER(function->address)))
            continue;
        g_array_append_vals(family->functions, function, 1);
        g_array_append_val(family->calls, call);
    }
    return found->len > 0;
}

static void add_all(const struct planning *planning, struct family *family, const char *prefix,
                    const struct entry_point *entry)
{
    for (; entry->pattern; entry++) {
        g_autofree char *pattern = g_strconcat(prefix, entry->pattern, NULL);
        add(planning, family, pattern, entry->call);
    }
}

static void add_each(const struct planning *planning, struct family *family,
                     const char *const *patterns, enum wire_heap_action action)
{
    for (; *patterns; patterns++)
        add(planning, family, *patterns, (struct wire_heap_call){.action = action});
}

/* Its address, or 0. */
static uint64_t find_one(const struct planning *planning, const char *prefix, const char *name)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct function));
    g_autofree char *pattern = g_strconcat(prefix, name, NULL);
    functions_find_symbol(planning->request.functions, pattern, found);
    return found->len ? g_array_index(found, struct function, 0).address : 0;
}

static bool has_one_size(const struct planning *planning, const struct wire_heap_call *call)
{
    const struct wire_step *steps = (const void *)planning->probes->set->steps->data;
    const struct wire_step *size = &steps[call->size_expression];
    return call->size_expression && size[0].operation == WIRE_OP_NUMBER &&
           size[1].operation == WIRE_OP_END;
}

static bool uses_arguments(const struct planning *planning, const struct wire_heap_call *call)
{
    return call->action != WIRE_HEAP_INTERNAL &&
           (!has_one_size(planning, call) || call->block_expression);
}

/* Gives why the function's calls would go unseen, or NULL. The patch may be left without a role. */
static const char *prepare(const struct planning *planning, const struct function *function,
                           struct wire_heap_call call, struct wire_patch *patch)
{
    *patch = (struct wire_patch){.address = function->address, .method = WIRE_METHOD_PATCH};
    enum function_form form = function_form(function);
    if (form == FORM_PART && call.action != WIRE_HEAP_INTERNAL)
        return functions_dwarf(planning->request.functions) ? NULL : "a part of it was inlined";
    if (form == FORM_CHANGED && uses_arguments(planning, &call))
        return "the compiler has changed its arguments; declare it __attribute__((noipa))";
    if (function->is_indirect)
        return "its code is chosen when it is loaded";
    struct function_code code = functions_code(planning->request.functions, function);
    if (call.action == WIRE_HEAP_FREE && call.allocator && code.bytes && function_is_empty(code))
        return "it does nothing, so the compiler may have left its calls out";
    const char *refusal = code.bytes ? prologue_move(code, patch) : "its code is not there";
    if (refusal)
        return call.action == WIRE_HEAP_INTERNAL || (code.bytes && function_is_jump(code))
                   ? NULL
                   : refusal;
    g_strlcpy(patch->symbol, function->symbol, sizeof patch->symbol);
    patch->heap_call = call;
    return NULL;
}

static char *find_inlined(const struct planning *planning, const struct family *family)
{
    Dwarf *dwarf = functions_dwarf(planning->request.functions);
    g_autoptr(GArray) vital = g_array_new(false, false, sizeof(struct function));
    for (unsigned i = 0; i < family->functions->len; i++)
        if (call_at(family, i)->action != WIRE_HEAP_INTERNAL &&
            call_at(family, i)->action != WIRE_HEAP_GRANT)
            g_array_append_vals(vital, function_at(family, i), 1);
    struct inlining_question question = {planning->request.file, vital, planning->hooked,
                                         family->own_code, family->is_named};
    return dwarf ? inlining_find(dwarf, &question) : NULL;
}

/* Appends a patch for each function, and gives why the allocator cannot be followed, or NULL. */
static char *check(const struct planning *planning, const struct family *family, GArray *patches)
{
    if (!planning->request.can_patch)
        return g_strdup("only x86-64 code can be patched");
    for (unsigned i = 0; i < family->functions->len; i++) {
        struct wire_patch patch;
        const char *refusal =
            prepare(planning, function_at(family, i), *call_at(family, i), &patch);
        g_autofree char *name = refusal ? source_name(function_at(family, i)->symbol) : NULL;
        if (refusal)
            return g_strdup_printf("%s cannot be hooked: %s", name, refusal);
        if (patch.heap_call.action)
            g_array_append_val(patches, patch);
    }
    return find_inlined(planning, family);
}

/* A probe may have hooked the same function. */
static void commit(struct planning *planning, const struct wire_patch *patch)
{
    g_hash_table_add(planning->hooked, GSIZE_TO_POINTER(patch->address));
    if (has_one_size(planning, &patch->heap_call))
        planning->probes->run->allocators.have_one_size |= 1U << patch->heap_call.allocator;
    for (unsigned i = 0; i < planning->patches->len; i++) {
        struct wire_patch *known = &g_array_index(planning->patches, struct wire_patch, i);
        if (known->address == patch->address && known->method == WIRE_METHOD_PATCH) {
            known->heap_call = patch->heap_call;
            return;
        }
    }
    g_array_append_vals(planning->patches, patch, 1);
}

/* Hooks all of its functions, or gives why it hooks none. */
static char *follow(struct planning *planning, const struct family *family)
{
    g_autoptr(GArray) patches = g_array_new(false, false, sizeof(struct wire_patch));
    struct run *run = planning->probes->run;
    char *reason = family->allocator && run->options.heap_sample_bytes
                       ? g_strdup("--sample-heap does not see the blocks that it carves from")
                       : check(planning, family, patches);
    for (unsigned i = 0; !reason && i < patches->len; i++)
        commit(planning, &g_array_index(patches, struct wire_patch, i));
    if (!reason && family->allocator && !functions_dwarf(planning->request.functions))
        run->allocators.may_hide_frees |= 1U << family->allocator;
    return reason;
}

static void report(const struct planning *planning, const char *allocator, const char *reason)
{
    run_gap(planning->probes->run, 0,
            "part of the heap was not seen: the %s of %s is not "
            "followed, since %s",
            allocator, planning->request.path, reason);
}

static bool has_message(const struct elf_file *file, const char *message)
{
    GElf_Shdr header;
    Elf_Scn *section = message ? elf_file_section(file, ".rodata", &header) : NULL;
    Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    return data && data->d_buf && memmem(data->d_buf, data->d_size, message, strlen(message));
}

/* Whether the module's operators are the allocator's own, and not the program's on top of it. */
static bool brings_operators(const struct planning *planning, const struct family *family)
{
    uint64_t address = find_one(planning, "", "_Znwm");
    bool has_below = false, has_above = false;
    for (unsigned i = 0; i < family->functions->len; i++) {
        has_below |= function_at(family, i)->address <= address;
        has_above |= function_at(family, i)->address >= address;
    }
    return (has_below && has_above) || find_one(planning, "", "_Z*handleOOM*");
}

/* False if the module has it, but it cannot be followed. */
static bool plan_known(struct planning *planning, const struct known_allocator *known)
{
    if (!find_one(planning, known->prefix, known->mark))
        return true;
    struct family family = family_new(WIRE_ALLOCATOR_HEAP);
    family.own_code = known->own_code;
    add_all(planning, &family, known->prefix, known->entry_points);
    add_all(planning, &family, known->prefix, malloc_entry_points);
    add_each(planning, &family, known->internal, WIRE_HEAP_INTERNAL);
    add_each(planning, &family, known->unknown, WIRE_HEAP_UNKNOWN);
    if (brings_operators(planning, &family))
        add_all(planning, &family, "", operator_entry_points);
    g_autofree char *reason = follow(planning, &family);
    if (reason)
        report(planning, known->name, reason);
    family_clear(&family);
    return !reason;
}

/* One that cannot be followed is a gap that the recorder reports. */
static void plan_malloc(struct planning *planning)
{
    struct family family = family_new(WIRE_ALLOCATOR_MALLOC);
    add_all(planning, &family, "", malloc_entry_points);
    bool has_core = find_one(planning, "", "malloc") || find_one(planning, "", "calloc") ||
                    find_one(planning, "", "free");
    g_autofree char *reason = has_core && family.functions->len ? follow(planning, &family) : NULL;
    if (reason)
        report(planning, "malloc", reason);
    family_clear(&family);
}

static enum block_source source_of_operators(const struct planning *planning,
                                             const struct family *family)
{
    struct code_file *file =
        code_file_new(elf_file_new(mapping_share(planning->request.file->mapping), NULL));
    enum block_source source = SOURCE_RECORDED;
    for (unsigned i = 0; i < family->functions->len; i++) {
        enum block_source own =
            call_at(family, i)->action == WIRE_HEAP_ALLOC
                ? block_source_of(file, function_at(family, i)->address, planning->hooked)
                : SOURCE_RECORDED;
        source = MAX(source, own);
    }
    code_file_free(file);
    return source;
}

static bool has_pool_annotations(const struct elf_file *file)
{
    static const char *const tables[] = {".dynstr", ".strtab"};
    static const char name[] = "track_pool_alloc";
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        GElf_Shdr header;
        Elf_Scn *section = elf_file_section(file, tables[i], &header);
        Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
        if (data && data->d_buf && memmem(data->d_buf, data->d_size, name, sizeof name))
            return true;
    }
    return false;
}

/* Where it cannot be followed, processes/own_operators.c tells whether that leaves a gap. */
static void plan_operators(struct planning *planning)
{
    struct family family = family_new(WIRE_ALLOCATOR_NEW);
    add_all(planning, &family, "", operator_entry_points);
    g_autofree char *reason = NULL;
    enum block_source source = has_action(&family, WIRE_HEAP_ALLOC) && planning->request.can_patch
                                   ? source_of_operators(planning, &family)
                                   : SOURCE_RECORDED;
    if (source == SOURCE_RECORDED)
        reason = NULL;
    else if (source == SOURCE_UNKNOWN && has_pool_annotations(planning->request.file))
        reason = g_strdup("the program has pool annotations, which it may lead to");
    else if (!functions_dwarf(planning->request.functions))
        reason = g_strdup("it may have been inlined, which a build with -g would show");
    else if (!has_action(&family, WIRE_HEAP_FREE))
        reason = g_strdup("there is no operator delete beside it");
    else
        reason = follow(planning, &family);
    if (planning->request.can_patch)
        g_hash_table_insert(planning->probes->operator_refusals, g_strdup(planning->request.path),
                            g_steal_pointer(&reason));
    family_clear(&family);
}

/* False if the module may have an allocator that is not followed. */
static bool plan_all_known(struct planning *planning)
{
    const struct allocator_request *request = &planning->request;
    bool is_stripped = functions_are_only_exported(request->functions), is_whole = true;
    for (const struct known_allocator *known = known_allocators; known->name; known++) {
        if (!is_stripped)
            is_whole &= plan_known(planning, known);
        else if (has_message(request->file, known->message))
            report(planning, known->name, "the file is stripped");
    }
    if (!is_stripped && is_whole)
        plan_malloc(planning);
    return !is_stripped && is_whole;
}

static struct wire_heap_call call_of(const struct probe_rule *rule)
{
    enum wire_heap_action action = rule->action == PROBE_ALLOCATE     ? WIRE_HEAP_ALLOC
                                   : rule->action == PROBE_REALLOCATE ? WIRE_HEAP_REALLOC
                                                                      : WIRE_HEAP_FREE;
    return (struct wire_heap_call){action, .block_expression = rule->object,
                                   .size_expression = rule->bytes};
}

static void plan_named(struct planning *planning, enum wire_allocator allocator)
{
    struct probes *probes = planning->probes;
    struct family family = family_new(allocator);
    family.is_named = true;
    const struct probe_rule *found = NULL, *missing = NULL;
    for (unsigned i = 0; i < probes->set->rules->len; i++) {
        const struct probe_rule *rule = rule_at(probes, i);
        if (rule->allocator != allocator)
            continue;
        bool is_here = add(planning, &family, rule->functions->pdata[0], call_of(rule));
        probes->rules[i].was_found |= is_here;
        *(is_here ? &found : &missing) = rule;
    }
    /* Functions that are all hooked already belong to an allocator that needs no name. */
    bool is_new = found && family.functions->len > 0;
    g_autofree char *reason =
        !is_new ? NULL
        : missing
            ? g_strdup_printf("it has no function %s; that may be misspelled or always inlined",
                              (char *)missing->functions->pdata[0])
            : follow(planning, &family);
    if (reason)
        run_gap(probes->run, 0, "%s: the allocator of %s is not followed, since %s",
                (missing ?: found)->probe->name, planning->request.path, reason);
    if (found && (reason || !is_new))
        probes->run->allocators.were_called |= 1U << allocator;
    family_clear(&family);
}

void allocators_plan(struct probes *probes, struct allocator_request request, GArray *patches)
{
    g_autoptr(GHashTable) hooked = g_hash_table_new(NULL, NULL);
    struct planning planning = {probes, request, patches, hooked};
    bool is_whole = request.wants_known && plan_all_known(&planning);
    for (unsigned i = 0; i < probes->set->allocator_count; i++)
        plan_named(&planning, WIRE_ALLOCATOR_FIRST_NAMED + i);
    /* Last, since an operator that only calls one of the others needs no hook. */
    if (is_whole)
        plan_operators(&planning);
}
