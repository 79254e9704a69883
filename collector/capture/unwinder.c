/* Gives libunwind the process's memory and tables. Its register numbers are those of DWARF. */
#include "capture/unwinder.h"

#include <dwarf.h>
#include <elf.h>
#include <libunwind.h>
#include <string.h>

/* libunwind exports this for remote unwinders, but no public header declares it. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int search_unwind_table(unw_addr_space_t space, unw_word_t pc, unw_dyn_info_t *table,
                        unw_proc_info_t *found, int needs_rules, void *context);

enum {
    PAGE_BYTES = 4096,
    MOST_SEGMENTS = 64,
    MOST_READS_IN_STEP = 100000, /* a damaged table can hold an endless loop */
    LINK_REGISTER = 30,          /* of aarch64 */
};

/* How .eh_frame_hdr begins in the one encoding that linkers write. Pairs of offsets follow. */
struct index_header {
    uint8_t version, frames_encoding, count_encoding, entry_encoding;
    uint32_t frames, count;
};

struct unwinder {
    struct memory *memory;
    struct areas areas;
    GArray *modules;   /* struct unwound_module */
    GHashTable *pages; /* libunwind asks for a word at a time, and for most words many times */
    unw_addr_space_t space;
    struct wire_frame first;
    unsigned reads_left;
};

static bool read_bytes(struct unwinder *unwinder, uint64_t address, void *to, size_t bytes)
{
    uint64_t inside = address % PAGE_BYTES;
    if (inside + bytes > PAGE_BYTES)
        return memory_read(unwinder->memory, address, to, bytes);
    void *key = GSIZE_TO_POINTER(address - inside);
    char *page = g_hash_table_lookup(unwinder->pages, key);
    if (!page) {
        g_autofree char *fresh = g_malloc(PAGE_BYTES);
        if (!memory_read(unwinder->memory, address - inside, fresh, PAGE_BYTES))
            return false;
        g_hash_table_insert(unwinder->pages, key, page = g_steal_pointer(&fresh));
    }
    memcpy(to, page + inside, bytes);
    return true;
}

/* The area that has the ELF header of the code at an address, or NULL. */
static const struct area *first_area_of(const GArray *areas, uint64_t address)
{
    unsigned index = spans_first_after(areas, address);
    const struct area *all = (const struct area *)(const void *)areas->data, *first = NULL;
    if (index >= areas->len || !span_contains(all[index].span, address))
        return NULL;
    if (!all[index].has_file)
        return g_str_equal(all[index].name, "[vdso]") ? &all[index] : NULL;
    for (unsigned i = index + 1; i-- > 0 && g_str_equal(all[i].name, all[index].name);) {
        if (all[i].offset == 0)
            first = &all[i];
        else if (first)
            break;
    }
    return first && area_is_plain_file(first) ? first : NULL;
}

static void read_index(struct unwinder *unwinder, struct unwound_module *module)
{
    struct index_header header;
    if (module->index && read_bytes(unwinder, module->index, &header, sizeof header) &&
        header.version == 1 && (header.frames_encoding & 7) == DW_EH_PE_udata4 &&
        header.count_encoding == DW_EH_PE_udata4 &&
        header.entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        module->entries = header.count;
}

static bool read_module(struct unwinder *unwinder, const struct area *area,
                        struct unwound_module *module)
{
    uint64_t start = area->span.start;
    Elf64_Ehdr header;
    Elf64_Phdr segments[MOST_SEGMENTS];
    if (!read_bytes(unwinder, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MOST_SEGMENTS ||
        !read_bytes(unwinder, start + header.e_phoff, segments, header.e_phnum * sizeof *segments))
        return false;
    uint64_t end = 0, index = 0, dynamic = 0, code_end = 0;
    *module = (struct unwound_module){.path = area->has_file ? area->name : NULL};
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_GNU_EH_FRAME)
            index = segment->p_vaddr;
        if (segment->p_type == PT_DYNAMIC)
            dynamic = segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        if (!end)
            module->bias = start + segment->p_offset - segment->p_vaddr;
        end = segment->p_vaddr + segment->p_memsz;
        if (segment->p_flags & PF_X)
            code_end = end;
        else if (segment->p_vaddr / PAGE_BYTES == code_end / PAGE_BYTES)
            code_end = 0;
    }
    module->span = (struct wire_span){start, module->bias + end};
    module->index = index ? module->bias + index : 0;
    module->entry = module->bias + header.e_entry;
    module->dynamic = dynamic ? module->bias + dynamic : 0;
    module->code_end = code_end ? module->bias + code_end : 0;
    read_index(unwinder, module);
    return true;
}

const struct unwound_module *unwinder_module(struct unwinder *unwinder, uint64_t address)
{
    GArray *modules = unwinder->modules;
    for (unsigned i = 0; i < modules->len; i++)
        if (span_contains(g_array_index(modules, struct unwound_module, i).span, address))
            return &g_array_index(modules, struct unwound_module, i);
    const struct area *area = first_area_of(unwinder->areas.all, address);
    struct unwound_module module;
    if (!area || !read_module(unwinder, area, &module) || !span_contains(module.span, address))
        return NULL;
    g_array_append_val(modules, module);
    return &g_array_index(modules, struct unwound_module, modules->len - 1);
}

/* Told that there are merely no rules, libunwind would try the frame pointer. */
static int find_rules(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *found,
                      int needs_rules, void *context)
{
    const struct unwound_module *module = unwinder_module(context, pc);
    if (!module || !module->entries)
        return -UNW_ESTOPUNWIND;
    unw_dyn_info_t table = {.start_ip = module->span.start,
                            .end_ip = module->span.end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = module->index,
                                      .table_len = module->entries,
                                      .table_data = module->index + sizeof(struct index_header)}};
    return search_unwind_table(space, pc, &table, found, needs_rules, context) < 0
               ? -UNW_ESTOPUNWIND
               : 0;
}

static void release_rules(G_GNUC_UNUSED unw_addr_space_t space,
                          G_GNUC_UNUSED unw_proc_info_t *rules, G_GNUC_UNUSED void *context)
{
}

static int find_generated_code(G_GNUC_UNUSED unw_addr_space_t space, unw_word_t *list,
                               G_GNUC_UNUSED void *context)
{
    *list = 0;
    return -UNW_ENOINFO;
}

static int read_word(G_GNUC_UNUSED unw_addr_space_t space, unw_word_t address, unw_word_t *value,
                     int writes, void *context)
{
    struct unwinder *unwinder = context;
    if (writes || !unwinder->reads_left)
        return -UNW_EINVAL;
    unwinder->reads_left--;
    return read_bytes(unwinder, address, value, sizeof *value) ? 0 : -UNW_EINVAL;
}

/* On both architectures, the number after those of the general registers is the pc's. */
static int read_register(G_GNUC_UNUSED unw_addr_space_t space, unw_regnum_t number,
                         unw_word_t *value, int writes, void *context)
{
    const struct wire_frame *first = &((struct unwinder *)context)->first;
    bool is_pc = number == __builtin_popcount(WIRE_GENERAL_REGISTERS);
    if (writes || !(is_pc || wire_frame_knows(first, (uint64_t)number)))
        return -UNW_EBADREG;
    *value = is_pc ? first->pc : first->registers[number];
    return 0;
}

static int read_vector(G_GNUC_UNUSED unw_addr_space_t space, G_GNUC_UNUSED unw_regnum_t number,
                       unw_fpreg_t *value, G_GNUC_UNUSED int writes, G_GNUC_UNUSED void *context)
{
    *value = 0;
    return -UNW_EBADREG;
}

struct unwinder *unwinder_new(struct memory *memory)
{
    unw_accessors_t accessors = {.find_proc_info = find_rules,
                                 .put_unwind_info = release_rules,
                                 .get_dyn_info_list_addr = find_generated_code,
                                 .access_mem = read_word,
                                 .access_reg = read_register,
                                 .access_fpreg = read_vector};
    struct unwinder *unwinder = g_new(struct unwinder, 1);
    *unwinder =
        (struct unwinder){.memory = memory,
                          .modules = g_array_new(FALSE, FALSE, sizeof(struct unwound_module)),
                          .pages = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          .space = unw_create_addr_space(&accessors, 0)};
    if (unwinder->space)
        unw_set_caching_policy(unwinder->space, UNW_CACHE_GLOBAL);
    areas_list_briefly(&unwinder->areas, memory->tid);
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    g_clear_pointer(&unwinder->space, unw_destroy_addr_space);
    g_hash_table_unref(unwinder->pages);
    g_array_unref(unwinder->modules);
    areas_clear(&unwinder->areas);
    g_free(unwinder);
}

const struct areas *unwinder_areas(const struct unwinder *unwinder)
{
    return &unwinder->areas;
}

void unwinder_forget_memory(struct unwinder *unwinder)
{
    g_hash_table_remove_all(unwinder->pages);
}

/* A call through a null pointer has left its return address, and done nothing else. */
static void undo_null_call(struct unwinder *unwinder, struct wire_frame *frame)
{
    uint64_t back = 0;
#if defined __x86_64__
    read_bytes(unwinder, frame->registers[WIRE_STACK_REGISTER], &back, sizeof back);
    frame->registers[WIRE_STACK_REGISTER] += sizeof back;
#else
    back = frame->registers[LINK_REGISTER];
#endif
    frame->pc = back && unwinder_module(unwinder, back - 1) ? back - 1 : 0;
    frame->is_interrupted = false;
}

/* False if there is no caller to be found. */
static bool step(unw_cursor_t *cursor, struct wire_frame *caller)
{
    /* Whether the frame that is being left is the kernel's, x86-64 knows only afterwards. */
#if defined __x86_64__
    bool has_caller = unw_step(cursor) > 0, is_interrupted = unw_is_signal_frame(cursor) > 0;
#else
    bool is_interrupted = unw_is_signal_frame(cursor) > 0, has_caller = unw_step(cursor) > 0;
#endif
    unw_word_t value;
    if (!has_caller || unw_get_reg(cursor, UNW_REG_IP, &value) != 0 || !value)
        return false;
    *caller = (struct wire_frame){.pc = value - !is_interrupted, .is_interrupted = is_interrupted};
    for (unsigned number = 0; number < WIRE_SAVED_REGISTERS; number++)
        if ((WIRE_PRESERVED_REGISTERS >> number & 1 || number == WIRE_STACK_REGISTER) &&
            unw_get_reg(cursor, (unw_regnum_t)number, &value) == 0)
            wire_frame_set(caller, number, value);
    return true;
}

/* A stack only grows down, but a signal's handler may have one of its own. */
static bool is_sound_caller(const struct wire_frame *caller, const struct wire_frame *callee)
{
    uint64_t above = caller->registers[WIRE_STACK_REGISTER];
    uint64_t below = callee->registers[WIRE_STACK_REGISTER];
    return caller->is_interrupted || above > below || (above == below && callee->is_interrupted);
}

void unwinder_walk(struct unwinder *unwinder, struct wire_frame first, unsigned most,
                   GArray *frames)
{
    if (first.is_interrupted && first.pc < PAGE_BYTES)
        undo_null_call(unwinder, &first);
    unwinder->first = first;
    unw_cursor_t cursor;
    if (!first.pc || !unwinder->space || unw_init_remote(&cursor, unwinder->space, unwinder) != 0)
        return;
    struct wire_frame caller = first;
    for (bool goes_on = true; goes_on && most > 0; most--) {
        struct graph_frame frame = {.state = caller};
        unwinder->reads_left = MOST_READS_IN_STEP;
        goes_on = step(&cursor, &caller) && is_sound_caller(&caller, &frame.state);
        frame.cfa = goes_on ? caller.registers[WIRE_STACK_REGISTER] : 0;
        g_array_append_val(frames, frame);
    }
}
