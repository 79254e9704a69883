/* Matches the rules against a module's symbols, and makes one patch for each address. */
#include "probes/plan.h"

#include "probes/allocators.h"
#include "probes/functions.h"
#include "probes/origins.h"
#include "probes/plan_updates.h"
#include "symbols/ranges.h"
#include "symbols/text.h"

#include <string.h>
#include <wire/scan.h>

struct planner {
    struct probes *probes;
    const char *path;
    struct probed_module *module;
    struct functions *functions;
    bool can_patch;
    GArray *found, *patches;
    struct update_plan *updates;
    bool is_in_line[WIRE_MAX_TYPES]; /* the type is followed by its updates, not its calls */
};

/* They return twice or on another stack, so no frame of ours may stand between them and callers. */
static const char *const unwrappable[] = {"setjmp",     "_setjmp",     "__sigsetjmp", "vfork",
                                          "getcontext", "swapcontext", "clone",       "dlopen",
                                          "dlsym",      NULL};

static bool concerns_objects(const struct probe_rule *rule)
{
    return rule->action != PROBE_FRAME && rule->action != PROBE_CYCLE;
}

void plan_refuse(struct probes *probes, size_t number, const char *function, const char *why)
{
    const struct probe_rule *rule = rule_at(probes, number);
    if (rule->action == PROBE_LOADER) {
        PROBE_GAP(probes, NULL, 0,
                  "probes cannot follow libraries that are loaded later: %s cannot be hooked, "
                  "since %s",
                  function, why);
        return;
    }
    if (rule_is_vital(rule))
        probes->types[rule->type->number].is_unsound = true;
    PROBE_GAP(probes, rule->probe, 0, "%s: %s cannot be hooked, since %s", rule->probe->name,
              function, why);
}

static void refuse(struct planner *planner, size_t rule, const struct function *function,
                   const char *why)
{
    g_autofree char *name = source_name(function->symbol);
    g_autofree char *file = g_path_get_basename(planner->path);
    g_autofree char *both = g_strdup_printf("%s in %s", name, file);
    plan_refuse(planner->probes, rule, both, why);
}

static const char *add_rule(struct wire_patch *patch, size_t rule)
{
    for (size_t i = 0; i < patch->rule_count; i++)
        if (patch->rules[i] == rule)
            return NULL;
    if (patch->rule_count == WIRE_RULES_PER_HOOK)
        return "too many of the probes' calls name it";
    patch->rules[patch->rule_count++] = (uint16_t)rule;
    return NULL;
}

static const char *add_patch(struct planner *planner, size_t rule, const struct function *function)
{
    for (unsigned i = 0; i < planner->patches->len; i++) {
        struct wire_patch *patch = &g_array_index(planner->patches, struct wire_patch, i);
        /* Interposition goes by name, and so tells aliases apart. */
        if (patch->address == function->address && patch->method != WIRE_METHOD_HELPER &&
            (planner->can_patch || g_str_equal(patch->symbol, function->symbol)))
            return add_rule(patch, rule);
    }
    struct wire_patch patch = {.address = function->address, .method = WIRE_METHOD_INTERPOSE};
    g_strlcpy(patch.symbol, function->symbol, sizeof patch.symbol);
    add_rule(&patch, rule);
    if (planner->can_patch) {
        patch.method = WIRE_METHOD_PATCH;
        struct function_code code = functions_code(planner->functions, function);
        const char *refusal = code.bytes ? prologue_move(code, &patch) : "its code is not there";
        if (refusal)
            return refusal;
    } else if (!function->is_exported) {
        return "it is not exported, and this processor's code cannot be patched";
    }
    g_array_append_val(planner->patches, patch);
    return NULL;
}

static void note_inlining(struct planner *planner, const struct probe_rule *rule,
                          const struct function *function)
{
    if (rule->type && !rule->type->is_exact)
        return;
    g_autofree char *name = source_name(function->symbol);
    PROBE_GAP(planner->probes, rule->probe, 0,
              "%s: some calls of %s were inlined, and are not seen; declare it "
              "__attribute__((noinline)), or build with -fno-inline",
              rule->probe->name, name);
    if (rule->type && rule->action != PROBE_CREATE)
        planner->probes->types[rule->type->number].is_inlined = true;
}

static void plan_function(struct planner *planner, size_t number, const struct function *function)
{
    const struct probe_rule *rule = rule_at(planner->probes, number);
    enum function_form form = function_form(function);
    planner->probes->rules[number].was_found = true;
    probes_announce(planner->probes, rule->probe);
    if (rule->action == PROBE_TAKE && planner->module->is_system)
        probes_store_pattern(planner->probes->run, PATTERN_LIBRARY, planner->path);
    const char *refusal = NULL;
    if (rule->probe && (form == FORM_PART || (!planner->module->is_system && form == FORM_WHOLE &&
                                              functions_was_inlined(planner->functions, function))))
        note_inlining(planner, rule, function);
    if (form == FORM_PART)
        return;
    if (form == FORM_CHANGED && concerns_objects(rule))
        refusal = "the compiler has changed its arguments; declare it __attribute__((noipa))";
    else if (function->is_indirect)
        refusal = "its code is chosen when it is loaded";
    else if (rule->is_after && g_strv_contains(unwrappable, function->symbol))
        refusal = "it depends on who calls it";
    else
        refusal = add_patch(planner, number, function);
    if (refusal)
        refuse(planner, number, function, refusal);
}

static GArray *find(struct planner *planner, const struct probe *probe, const char *pattern)
{
    /* A name in a file that does not say it is C++ is not sought among a system's C++ symbols. */
    bool may_be_cxx = probe && (!planner->module->is_system || strstr(pattern, "::") ||
                                g_str_has_prefix(pattern, "_Z"));
    g_array_set_size(planner->found, 0);
    functions_find(planner->functions, pattern, may_be_cxx, planner->found);
    return planner->found;
}

static bool applies_here(const struct planner *planner, const struct probe_rule *rule)
{
    if (rule->action == PROBE_LOADER)
        return planner->can_patch && !planner->probes->empty_set;
    const GPtrArray *libraries = rule->probe->libraries;
    return !libraries->len || module_is_among(planner->path, libraries);
}

static bool has_calls_to_miss(struct planner *planner, const struct probe_rule *rule)
{
    const char *pattern = rule->functions->pdata[0];
    const GArray *found = find(planner, rule->probe, pattern);
    for (unsigned i = 0; i < found->len; i++) {
        const struct function *function = &g_array_index(found, struct function, i);
        if (function_form(function) != FORM_WHOLE ||
            functions_was_inlined(planner->functions, function))
            return true;
    }
    return !found->len && functions_may_describe(planner->functions, pattern);
}

static void plan_inlined_counts(struct planner *planner)
{
    struct probes *probes = planner->probes;
    for (size_t i = 0; i < probes->set->rules->len; i++) {
        const struct probe_rule *rule = rule_at(probes, i);
        if (rule->type && rule->type->learns_count && !planner->is_in_line[rule->type->number] &&
            has_calls_to_miss(planner, rule))
            planner->is_in_line[rule->type->number] =
                update_plan_inlined(planner->updates, rule->type);
    }
}

static void plan_rule(struct planner *planner, size_t number)
{
    const struct probe_rule *rule = rule_at(planner->probes, number);
    bool is_in_line = rule->type && planner->is_in_line[rule->type->number];
    planner->probes->rules[number].was_found |= is_in_line;
    if (is_in_line || rule->action == PROBE_UPDATE || rule->allocator ||
        !applies_here(planner, rule))
        return;
    for (unsigned i = 0; i < rule->functions->len; i++) {
        const GArray *found = find(planner, rule->probe, rule->functions->pdata[i]);
        for (unsigned k = 0; k < found->len; k++)
            plan_function(planner, number, &g_array_index(found, struct function, k));
    }
}

static void plan_helper(struct planner *planner, uint16_t number)
{
    const GArray *found = find(planner, NULL, planner->probes->set->helpers->pdata[number]);
    for (unsigned i = 0; i < found->len; i++) {
        const struct function *function = &g_array_index(found, struct function, i);
        if (function->is_indirect || function_form(function) != FORM_WHOLE)
            continue;
        struct wire_patch patch = {function->address, {number}, .method = WIRE_METHOD_HELPER};
        patch.is_plain =
            planner->can_patch && function_is_plain(functions_code(planner->functions, function));
        g_array_append_val(planner->patches, patch);
        planner->probes->found_helpers |= UINT64_C(1) << number;
        return;
    }
}

/* A program seldom exports these, so the recorder cannot find them by itself. */
static void plan_leak_hooks(struct planner *planner)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct function));
    for (enum wire_leak_hook hook = 0; hook < WIRE_LEAK_HOOKS; hook++) {
        functions_find(planner->functions, wire_leak_hook_name(hook), false,
                       g_array_set_size(found, 0));
        const struct function *function = (const struct function *)(void *)found->data;
        if (!found->len || function->is_indirect || function_form(function) != FORM_WHOLE)
            continue;
        struct wire_patch patch = {function->address, {hook}, .method = WIRE_METHOD_LEAK_HOOK};
        patch.is_plain =
            planner->can_patch && function_is_plain(functions_code(planner->functions, function));
        g_array_append_val(planner->patches, patch);
    }
}

static void find_internals(struct planner *planner, const struct probe *probe)
{
    for (unsigned i = 0; i < probe->internal_functions->len; i++) {
        const GArray *found = find(planner, probe, probe->internal_functions->pdata[i]);
        for (unsigned k = 0; k < found->len; k++) {
            const struct function *function = &g_array_index(found, struct function, k);
            ranges_add(planner->module->internal, function->address,
                       function->address + function->size, 0);
        }
    }
}

static void plan_all(struct planner *planner)
{
    const struct probe_set *set = planner->probes->set;
    if (planner->can_patch && !planner->module->is_system)
        plan_inlined_counts(planner);
    for (size_t i = 0; i < set->rules->len; i++)
        plan_rule(planner, i);
    if (planner->patches->len && !planner->can_patch)
        PROBE_GAP(planner->probes, NULL, 0,
                  "probes can patch only x86-64 code, so they fall back to interposition, which "
                  "misses calls made inside a library and libraries that are loaded later");
    for (unsigned i = 0; i < set->helpers->len; i++)
        plan_helper(planner, (uint16_t)i);
    g_array_set_size(planner->module->internal, 0);
    for (unsigned i = 0; i < set->probes->len; i++)
        find_internals(planner, set->probes->pdata[i]);
    ranges_sort(planner->module->internal);
}

static bool is_the_loaded_file(const struct elf_file *file, struct module_request request)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_DYNAMIC)
            return segment.p_vaddr == request.dynamic &&
                   (file->mapping->status.st_ino == request.inode ||
                    g_str_has_suffix(request.path, " (deleted)"));
    return false;
}

void plan_module(struct probes *probes, struct module_request request, GArray *patches)
{
    elf_version(EV_CURRENT);
    struct elf_file *file = elf_file_new(mapping_open(request.path, NULL), NULL);
    GElf_Ehdr header;
    if (!file || !is_the_loaded_file(file, request) || !gelf_getehdr(file->elf, &header)) {
        if (!probes->empty_set)
            PROBE_GAP(probes, NULL, 0,
                      "probes cannot look into %s: the file is gone, or was replaced",
                      request.path);
        elf_file_free(file);
        return;
    }
    struct probed_module *module = origins_module(probes, request.path);
    /* A system library's private functions are not what a name means. */
    struct elf_file *debug =
        module->is_system || elf_file_has_dwarf(file) ? NULL : elf_file_find_debug(file, NULL);
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct function));
    bool can_patch = header.e_machine == EM_X86_64 && !g_getenv("TRACK_PROBE_INTERPOSE");
    struct planner planner = {
        probes,    request.path, module,  functions_new(file, debug),
        can_patch, found,        patches, .updates = update_plan_new(probes, file)};
    plan_all(&planner);
    allocators_plan(probes,
                    (struct allocator_request){request.path, file, planner.functions, can_patch,
                                               request.wants_allocators},
                    patches);
    if (request.wants_allocators)
        plan_leak_hooks(&planner);
    update_plan_counts(planner.updates, module, can_patch);
    update_plan_finish(planner.updates, patches);
    functions_free(planner.functions);
    elf_file_free(debug);
    elf_file_free(file);
}
