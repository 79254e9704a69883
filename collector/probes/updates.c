/*
 * Sweeps a module's code. An update is often shorter than a jump, so a patch takes its neighbours
 * along. That is safe only if nothing jumps between them, so every address of code that the module
 * mentions anywhere counts as a place where something does.
 */
#include "probes/updates.h"

#include "probes/decoded.h"
#include "probes/prologue.h"

#include <string.h>

enum {
    STARTS_INSTRUCTION = 1,
    IS_ENTERED = 2,  /* other than from the instruction before */
    MUST_STAY = 4,   /* its own address matters */
    IS_TAKEN = 8,    /* by a patch */
    IS_PADDING = 16, /* which no instruction runs into */
};

static uint8_t *mark_at(const struct updates *updates, uint64_t address)
{
    return address - updates->start < updates->bytes ? &updates->marks[address - updates->start]
                                                     : NULL;
}

static void mark_entered(struct updates *updates, uint64_t address)
{
    uint8_t *mark = mark_at(updates, address);
    if (mark)
        *mark |= IS_ENTERED;
}

static void note_addresses(struct updates *updates, const struct decoded *decoded, uint64_t end,
                           GArray *tables)
{
    for (size_t i = 0; i < decoded->is.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            mark_entered(updates, operand->imm.value.u + (operand->imm.is_relative ? end : 0));
        } else if (decoded->is.mnemonic == ZYDIS_MNEMONIC_LEA &&
                   operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                   operand->mem.base == ZYDIS_REGISTER_RIP) {
            uint64_t address = end + (uint64_t)operand->mem.disp.value;
            mark_entered(updates, address);
            g_array_append_val(tables, address);
        }
    }
}

static bool is_padding(const ZydisDecodedInstruction *is)
{
    return is->mnemonic == ZYDIS_MNEMONIC_NOP || is->mnemonic == ZYDIS_MNEMONIC_INT3;
}

/* Tracers write over a short nop. */
static bool may_be_moved(const ZydisDecodedInstruction *is)
{
    ZydisInstructionCategory category = is->meta.category;
    return category != ZYDIS_CATEGORY_NOP && category != ZYDIS_CATEGORY_CET &&
           category != ZYDIS_CATEGORY_INTERRUPT && category != ZYDIS_CATEGORY_SYSCALL &&
           is->mnemonic != ZYDIS_MNEMONIC_UD2;
}

static void sweep(struct updates *updates, GArray *tables)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct recent_code recent = {0};
    struct decoded decoded;
    bool follows_exit = false;
    for (uint64_t at = 0; at < updates->bytes; at += decoded.is.length) {
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, updates->code + at, updates->bytes - at,
                                                 &decoded.is, decoded.operands))) {
            updates->has_data = true;
            updates->marks[at] |= STARTS_INSTRUCTION | MUST_STAY;
            decoded.is.length = 1;
            continue;
        }
        uint64_t end = updates->start + at + decoded.is.length;
        ZydisInstructionCategory category = decoded.is.meta.category;
        updates->marks[at] |= STARTS_INSTRUCTION;
        if (follows_exit && is_padding(&decoded.is)) {
            for (size_t i = 0; i < decoded.is.length; i++)
                updates->marks[at + i] |= IS_PADDING;
            continue;
        }
        /* After a jump may come a landing pad, which only the unwind tables mention. */
        updates->marks[at] |=
            (may_be_moved(&decoded.is) ? 0 : MUST_STAY) | (follows_exit ? IS_ENTERED : 0);
        follows_exit = category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_RET;
        note_addresses(updates, &decoded, end, tables);
        if (category == ZYDIS_CATEGORY_CALL)
            mark_entered(updates, end);
        struct update update = {.address = updates->start + at};
        if (update_form(&recent, &decoded, &update.is))
            g_array_append_val(updates->all, update);
    }
}

/* The table of a switch has the distances from itself to the cases. */
static void mark_cases(struct updates *updates, uint64_t table, const char *entries, size_t bytes)
{
    for (int32_t distance; bytes >= sizeof distance;
         entries += sizeof distance, bytes -= sizeof distance) {
        memcpy(&distance, entries, sizeof distance);
        uint8_t *mark = mark_at(updates, table + (uint64_t)distance);
        if (!mark || !(*mark & STARTS_INSTRUCTION))
            break;
        *mark |= IS_ENTERED;
    }
}

/* Relocations and symbols have their addresses in aligned words too. */
static void mark_from_data(struct updates *updates, const GArray *tables)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(updates->file->elf, section));) {
        bool is_data = gelf_getshdr(section, &header) && !(header.sh_flags & SHF_EXECINSTR) &&
                       (header.sh_flags & SHF_ALLOC || header.sh_type == SHT_SYMTAB);
        const Elf_Data *data = is_data ? elf_rawdata(section, NULL) : NULL;
        if (!data || !data->d_buf)
            continue;
        const char *bytes = data->d_buf;
        for (size_t at = -header.sh_addr % sizeof(uint64_t); at + sizeof(uint64_t) <= data->d_size;
             at += sizeof(uint64_t)) {
            uint64_t word;
            memcpy(&word, bytes + at, sizeof word);
            mark_entered(updates, word);
        }
        for (unsigned i = 0; header.sh_flags & SHF_ALLOC && i < tables->len; i++) {
            uint64_t table = g_array_index(tables, uint64_t, i), inside = table - header.sh_addr;
            if (inside < data->d_size)
                mark_cases(updates, table, bytes + inside, data->d_size - inside);
        }
    }
}

/* A function may begin with a nop. */
static void keep_entered_padding(struct updates *updates)
{
    bool is_run = false;
    for (uint8_t *mark = updates->marks; mark < updates->marks + updates->bytes; mark++) {
        is_run = *mark & IS_PADDING && (is_run || *mark & IS_ENTERED);
        if (is_run)
            *mark = (*mark & ~IS_PADDING) | MUST_STAY;
    }
}

void updates_find(struct updates *updates, const struct elf_file *file)
{
    *updates = (struct updates){file, .all = g_array_new(FALSE, FALSE, sizeof(struct update))};
    GElf_Shdr header;
    const Elf_Data *text = elf_rawdata(elf_file_section(file, ".text", &header), NULL);
    if (!text || !text->d_buf)
        return;
    updates->start = header.sh_addr;
    updates->bytes = text->d_size;
    updates->code = text->d_buf;
    updates->marks = g_malloc0(text->d_size + 1);
    updates->marks[text->d_size] = STARTS_INSTRUCTION | MUST_STAY;
    g_autoptr(GArray) tables = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    sweep(updates, tables);
    mark_from_data(updates, tables);
    keep_entered_padding(updates);
}

void updates_clear(struct updates *updates)
{
    g_array_unref(updates->all);
    g_free(updates->marks);
}

void updates_reserve(struct updates *updates, uint64_t address, size_t bytes)
{
    for (uint8_t *mark; bytes-- > 0 && (mark = mark_at(updates, address + bytes));)
        *mark |= IS_TAKEN;
}

static uint64_t next_start(const struct updates *updates, uint64_t at)
{
    while (!(updates->marks[++at] & STARTS_INSTRUCTION)) {
    }
    return at;
}

/* Whole instructions that one jump stands for, as offsets into the code. */
struct window {
    uint64_t start, end;
};

static bool is_free(const struct updates *updates, struct window window)
{
    for (uint64_t at = window.start; at < window.end; at++)
        if (updates->marks[at] & (MUST_STAY | IS_TAKEN | (at > window.start ? IS_ENTERED : 0)))
            return false;
    return true;
}

/* It starts ever earlier, but not before `earliest`. Its end is 0 if there is none. */
static struct window window_around(const struct updates *updates, uint64_t at, uint64_t earliest)
{
    uint64_t own_end = next_start(updates, at);
    for (struct window window = {at, own_end}; window.start >= earliest; window.end = own_end) {
        while (window.end - window.start < WIRE_JUMP_BYTES && window.end < updates->bytes)
            window.end = next_start(updates, window.end);
        if (window.end - window.start >= WIRE_JUMP_BYTES && is_free(updates, window))
            return window;
        if (!window.start || own_end - window.start >= WIRE_JUMP_BYTES)
            break;
        while (!(updates->marks[--window.start] & STARTS_INSTRUCTION)) {
        }
    }
    return (struct window){0, 0};
}

/* A patch for each update in the window, or none at all. */
static void cut_window(const struct updates *updates, struct window window, const GPtrArray *inside,
                       GArray *patches)
{
    unsigned before = patches->len;
    for (unsigned i = 0; i < inside->len; i++) {
        const struct update *update = inside->pdata[i];
        uint64_t at = update->address - updates->start;
        struct wire_patch patch = {updates->start + window.start,
                                   {update->rule},
                                   WIRE_METHOD_UPDATE,
                                   .rule_count = 1,
                                   .update = update->is};
        patch.update.offset = (uint8_t)(at - window.start);
        patch.update.is_continuation = i > 0;
        patch.update.is_continued = i + 1 < inside->len;
        g_strlcpy(patch.symbol, update->function, sizeof patch.symbol);
        uint64_t bytes =
            (patch.update.is_continued ? next_start(updates, at) : window.end) - window.start;
        if (prologue_move_update((struct function_code){updates->code + window.start, bytes, bytes},
                                 &patch)) {
            g_array_set_size(patches, before);
            return;
        }
        g_array_append_val(patches, patch);
        window.start += bytes;
    }
}

void updates_make_patches(struct updates *updates, GArray *patches, size_t most)
{
    struct window open = {0, 0};
    g_autoptr(GPtrArray) inside = g_ptr_array_new();
    for (unsigned i = 0; i < updates->all->len && patches->len + inside->len < most; i++) {
        struct update *update = &g_array_index(updates->all, struct update, i);
        uint64_t at = update->address - updates->start;
        if (!update->is_chosen)
            continue;
        struct window own =
            at < open.end ? (struct window){0} : window_around(updates, at, open.end);
        struct window longer = {open.start, MAX(open.end, next_start(updates, at))};
        if (own.end) {
            cut_window(updates, open, inside, patches);
            g_ptr_array_set_size(inside, 0);
            open = own;
        } else if (open.end && at < open.end + WIRE_JUMP_BYTES && is_free(updates, longer)) {
            open = longer;
        } else {
            continue;
        }
        g_ptr_array_add(inside, update);
    }
    cut_window(updates, open, inside, patches);
}
