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
    IS_ENTERED = 2, /* other than from the instruction before */
    MUST_STAY = 4,  /* padding, or an instruction whose own address matters */
    IS_UPDATE = 8,
    IS_TAKEN = 16, /* by a patch */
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

static bool may_be_moved(const ZydisDecodedInstruction *is)
{
    ZydisInstructionCategory category = is->meta.category;
    return category != ZYDIS_CATEGORY_NOP && category != ZYDIS_CATEGORY_WIDENOP &&
           category != ZYDIS_CATEGORY_CET && category != ZYDIS_CATEGORY_INTERRUPT &&
           category != ZYDIS_CATEGORY_SYSCALL && is->mnemonic != ZYDIS_MNEMONIC_UD2;
}

static void sweep(struct updates *updates, GArray *tables)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct recent_code recent = {0};
    struct decoded decoded;
    for (uint64_t at = 0; at < updates->bytes; at += decoded.is.length) {
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, updates->code + at, updates->bytes - at,
                                                 &decoded.is, decoded.operands))) {
            updates->has_data = true;
            updates->marks[at] |= STARTS_INSTRUCTION | MUST_STAY;
            decoded.is.length = 1;
            continue;
        }
        uint64_t end = updates->start + at + decoded.is.length;
        updates->marks[at] |= STARTS_INSTRUCTION | (may_be_moved(&decoded.is) ? 0 : MUST_STAY);
        note_addresses(updates, &decoded, end, tables);
        /* After a jump may come a landing pad, which only the unwind tables mention. */
        if (decoded.is.meta.category == ZYDIS_CATEGORY_UNCOND_BR ||
            decoded.is.meta.category == ZYDIS_CATEGORY_RET ||
            decoded.is.meta.category == ZYDIS_CATEGORY_CALL)
            mark_entered(updates, end);
        struct update update = {.address = updates->start + at};
        if (update_form(&recent, &decoded, &update.is)) {
            updates->marks[at] |= IS_UPDATE;
            g_array_append_val(updates->all, update);
        }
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

static bool is_free(const struct updates *updates, uint64_t start, uint64_t end, uint64_t update)
{
    for (uint64_t at = start; at < end; at++)
        if (updates->marks[at] &
            (MUST_STAY | IS_TAKEN | (at > start ? IS_ENTERED : 0) | (at == update ? 0 : IS_UPDATE)))
            return false;
    return true;
}

bool updates_make_patch(struct updates *updates, const struct update *update,
                        struct wire_patch *patch)
{
    uint64_t at = update->address - updates->start, own_end = next_start(updates, at);
    /* It starts ever earlier, until the instructions before it alone would do. */
    for (uint64_t start = at;;) {
        uint64_t end = own_end;
        while (end - start < WIRE_JUMP_BYTES && end < updates->bytes)
            end = next_start(updates, end);
        *patch = (struct wire_patch){updates->start + start, .method = WIRE_METHOD_UPDATE,
                                     .update = update->is};
        patch->update.offset = (uint8_t)(at - start);
        struct function_code code = {updates->code + start, end - start, end - start};
        if (code.size >= WIRE_JUMP_BYTES && is_free(updates, start, end, at) &&
            !prologue_move_update(code, patch)) {
            updates_reserve(updates, patch->address, code.size);
            return true;
        }
        if (!start || own_end - start >= WIRE_JUMP_BYTES)
            return false;
        while (!(updates->marks[--start] & STARTS_INSTRUCTION)) {
        }
    }
}
