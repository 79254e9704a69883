/*
 * The operator's code mostly settles it. Where it calls through a pointer or into another module,
 * the recorded stacks show whether that led to an allocator, and through which functions.
 */
#include "processes/own_operators.h"

#include "blocks/blocks.h"
#include "probes/probes.h"
#include "state/modules.h"
#include "symbols/block_source.h"
#include "symbols/tail_calls.h"
#include "symbols/text.h"

/* A module whose operator new is not plainly harmless. */
struct suspect {
    const char *path;
    module_id module;
    uint32_t process;
    enum block_source source;
    bool is_exported, is_called, was_seen_allocating;
};

struct own_operators {
    struct run *run;
    GHashTable *examined; /* module ids */
    GArray *suspects;
    bool is_imported; /* one of the program's modules calls an operator new by its name */
};

struct own_operators *own_operators_new(struct run *run)
{
    struct own_operators *operators = g_new(struct own_operators, 1);
    *operators =
        (struct own_operators){run, g_hash_table_new(NULL, NULL),
                               .suspects = g_array_new(false, false, sizeof(struct suspect))};
    return operators;
}

struct definitions {
    GArray *addresses;
    GArray *of_classes; /* likewise */
    bool is_exported, is_imported, has_malloc;
};

static void find_definitions(const struct elf_file *file, struct definitions *found)
{
    GElf_Shdr header;
    Elf_Scn *table =
        elf_file_section(file, ".symtab", &header) ?: elf_file_section(file, ".dynsym", &header);
    Elf_Data *entries = table ? elf_getdata(table, NULL) : NULL;
    GElf_Sym entry;
    for (int i = 0; entries && gelf_getsym(entries, i, &entry); i++) {
        const char *name = GELF_ST_TYPE(entry.st_info) == STT_FUNC
                               ? elf_strptr(file->elf, header.sh_link, entry.st_name)
                               : NULL;
        bool is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL;
        if (name && entry.st_shndx == SHN_UNDEF) {
            found->is_imported |=
                g_str_has_prefix(name, "_Znwm") || g_str_has_prefix(name, "_Znam");
        } else if (is_operator_new(name)) {
            g_array_append_val(found->addresses, entry.st_value);
            found->is_exported |= is_global;
        } else if (name && (g_str_has_suffix(name, "nwEm") || g_str_has_suffix(name, "naEm"))) {
            g_array_append_val(found->of_classes, entry.st_value);
        } else if (name && is_global) {
            found->has_malloc |= g_str_equal(name, "malloc");
        }
    }
}

static bool lies_in_operator(const struct code_file *file, uint64_t address)
{
    return is_operator_new(symtab_find(file->functions, address, NULL));
}

/* Any byte may be taken for the end of a call; few will then lead exactly to an operator. */
static bool calls_operator(const struct code_file *file)
{
    GElf_Shdr header;
    if (!elf_file_section(file->elf, ".text", &header))
        return true;
    const uint8_t *text = code_at(file->elf, header.sh_addr, header.sh_size);
    enum { CALL = 0xe8, JUMP = 0xe9, DISTANCE_BYTES = 4 };
    for (uint64_t i = 0; text && i < header.sh_size; i++) {
        uint64_t last_byte = header.sh_addr + i + DISTANCE_BYTES;
        const char *callee =
            text[i] == CALL   ? code_file_callee(file, last_byte)
            : text[i] == JUMP ? code_file_function(file, branch_target(file->elf, last_byte, true))
                              : NULL;
        if (is_operator_new(callee) && !lies_in_operator(file, last_byte))
            return true;
    }
    return false;
}

/* A pool for one class is common and hides little, so it is no gap. */
static void note_class_arenas(struct run *run, const struct code_file *file,
                              const GArray *addresses)
{
    for (guint i = 0; i < addresses->len; i++) {
        uint64_t address = g_array_index(addresses, uint64_t, i);
        const char *symbol = symtab_find(file->functions, address, NULL);
        g_autofree char *name = symbol ? demangled_name(symbol) : NULL;
        if (name && strstr(name, "::operator new") && code_at(file->elf, address, 1) &&
            block_source_of(file, address, NULL) == SOURCE_ARENA) {
            run_note(run, 0,
                     "leaks are not seen among the blocks that %s carves from an arena; name it "
                     "with --allocator, or mark them with track_pool_alloc and track_pool_free",
                     name);
            return;
        }
    }
}

/* A whole allocator, such as jemalloc, has its operators hooked, or else a gap of its own. */
static void examine(struct own_operators *operators, struct suspect suspect, const char *build_id)
{
    struct elf_file *elf = elf_file_new(mapping_open(suspect.path, NULL), build_id);
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) of_classes = g_array_new(false, false, sizeof(uint64_t));
    struct definitions found = {addresses, .of_classes = of_classes};
    find_definitions(elf, &found);
    operators->is_imported |= found.is_imported;
    const char *refusal;
    bool is_followed = probes_follow_operators(operators->run->probes, suspect.path, &refusal);
    if (addresses->len && (is_followed || (found.has_malloc && !refusal) ||
                           !code_at(elf, g_array_index(addresses, uint64_t, 0), 1)))
        g_array_set_size(addresses, 0);
    if (!addresses->len && !of_classes->len) {
        elf_file_free(elf);
        return;
    }
    struct code_file *file = code_file_new(elf);
    note_class_arenas(operators->run, file, of_classes);
    for (guint i = 0; i < addresses->len; i++) {
        enum block_source source =
            block_source_of(file, g_array_index(addresses, uint64_t, i), NULL);
        suspect.source = MAX(suspect.source, source);
    }
    suspect.is_exported = found.is_exported;
    suspect.is_called = suspect.source == SOURCE_UNKNOWN && calls_operator(file);
    if (suspect.source != SOURCE_RECORDED)
        g_array_append_val(operators->suspects, suspect);
    code_file_free(file);
}

void own_operators_see_module(struct process *process, const struct event *event)
{
    struct own_operators *operators = process->run->own_operators;
    module_id module = modules_id_of(process->modules, event->argument[0]);
    const char *path =
        event->text[0] && *event->text[0] ? event->text[0] : process->identity->executable;
    if (module && g_hash_table_add(operators->examined, GUINT_TO_POINTER(module)) &&
        !is_system_library(path))
        examine(operators,
                (struct suspect){run_text(process->run, path), module, .process = process->id},
                event->text[1] && *event->text[1] ? event->text[1] : NULL);
    for (guint i = 0; i < operators->suspects->len; i++) {
        const struct suspect *suspect = &g_array_index(operators->suspects, struct suspect, i);
        process->doubts_new |= suspect->module == module;
    }
}

/* What one return address says. */
struct frame {
    const struct code_file *file;
    uint64_t offset;
    bool is_in_operator, calls_operator;
    bool is_judged, carves;
};

struct evidence {
    struct run *run;
    GHashTable *files;  /* by module id; NULL for one that cannot be read */
    GHashTable *frames; /* by address id */
};

static struct frame *frame_at(struct evidence *evidence, address_id address)
{
    struct frame *frame = g_hash_table_lookup(evidence->frames, GUINT_TO_POINTER(address));
    if (frame)
        return frame;
    frame = g_new0(struct frame, 1);
    g_hash_table_insert(evidence->frames, GUINT_TO_POINTER(address), frame);
    const char *path = symbols_locate(evidence->run->symbols, address, &frame->offset);
    void *module = GUINT_TO_POINTER(symbols_module_of(evidence->run->symbols, address));
    if (path && !g_hash_table_contains(evidence->files, module)) {
        struct elf_file *elf = elf_file_new(mapping_open(path, NULL), NULL);
        g_hash_table_insert(evidence->files, module, elf ? code_file_new(elf) : NULL);
    }
    frame->file = g_hash_table_lookup(evidence->files, module);
    frame->is_judged = !frame->file || is_system_library(path);
    frame->is_in_operator = frame->file && lies_in_operator(frame->file, frame->offset);
    frame->calls_operator =
        frame->file && is_operator_new(code_file_callee(frame->file, frame->offset));
    return frame;
}

static bool carves(struct frame *frame)
{
    uint64_t inside;
    if (!frame->is_judged && symtab_find(frame->file->functions, frame->offset, &inside))
        frame->carves = block_source_of(frame->file, frame->offset - inside, NULL) == SOURCE_ARENA;
    frame->is_judged = true;
    return frame->carves;
}

/*
 * An operator that ends in a jump is not on the stack, but its caller is. A file that has been
 * deleted since gets the benefit of the doubt.
 */
static void weigh(struct evidence *evidence, struct suspect *suspect, const struct site *site)
{
    size_t depth, outer = 0;
    const address_id *addresses = stacks_addresses(evidence->run->stacks, site->key.stack, &depth);
    for (; outer < depth; outer++) {
        const struct frame *frame = frame_at(evidence, addresses[outer]);
        bool is_own =
            symbols_module_of(evidence->run->symbols, addresses[outer]) == suspect->module;
        if (is_own ? !frame->file || frame->is_in_operator || frame->calls_operator
                   : frame->calls_operator && suspect->is_exported)
            break;
    }
    if (outer == depth)
        return;
    suspect->was_seen_allocating = true;
    if (site->key.space == SPACE_POOL)
        suspect->source = SOURCE_RECORDED;
    for (size_t i = 0; i < outer && suspect->source == SOURCE_UNKNOWN; i++)
        if (carves(frame_at(evidence, addresses[i])))
            suspect->source = SOURCE_ARENA;
}

void own_operators_see_stacks(const struct process *process)
{
    if (!process->doubts_new)
        return;
    GArray *suspects = process->run->own_operators->suspects;
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)code_file_free);
    g_autoptr(GHashTable) frames = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct evidence evidence = {process->run, files, frames};
    const GPtrArray *sites = process->blocks->sites.all;
    for (guint i = 0; i < suspects->len; i++) {
        struct suspect *suspect = &g_array_index(suspects, struct suspect, i);
        bool was_open = suspect->source == SOURCE_UNKNOWN && !suspect->was_seen_allocating;
        for (guint k = 0; k < sites->len && suspect->source != SOURCE_RECORDED; k++) {
            const struct site *site = sites->pdata[k];
            if (was_open || site->key.space == SPACE_POOL)
                weigh(&evidence, suspect, site);
        }
    }
}

void own_operators_free(struct own_operators *operators)
{
    const struct collector_options *options = &operators->run->options;
    bool has_all_stacks = !options->heap_sample_bytes && !options->caller_only;
    for (guint i = 0; i < operators->suspects->len; i++) {
        const struct suspect *suspect = &g_array_index(operators->suspects, struct suspect, i);
        bool may_be_called = suspect->is_called || (suspect->is_exported && operators->is_imported);
        const char *refusal;
        if (probes_follow_operators(operators->run->probes, suspect->path, &refusal))
            continue;
        if (suspect->source == SOURCE_ARENA ||
            (suspect->source == SOURCE_UNKNOWN && may_be_called && has_all_stacks &&
             !suspect->was_seen_allocating))
            run_gap(
                operators->run, suspect->process,
                "part of the heap was not seen: the operator new of %s %s, and is not followed, "
                "since %s",
                suspect->path,
                suspect->source == SOURCE_ARENA ? "carves blocks from an arena"
                                                : "never reached malloc",
                refusal ?: "its file is stripped or was loaded late; name it with --allocator");
    }
    g_array_unref(operators->suspects);
    g_hash_table_unref(operators->examined);
    g_free(operators);
}
