/*
 * Finds compilation units through .debug_aranges, which needs none of them to be read. Clang does
 * not write that section, so the first address that it lacks has every unit's ranges collected.
 */
#include "symbols/units.h"

#include "symbols/ranges.h"

#include <dwarf.h>
#include <string.h>

struct units {
    Dwarf *dwarf;
    struct sections *sections;
    GArray *ranges; /* to offsets of unit headers */
    bool scanned, is_damaged;
    GHashTable *opened; /* by that offset */
};

static uint64_t read_word(const unsigned char *bytes, size_t size)
{
    uint32_t narrow;
    uint64_t wide;
    memcpy(size == sizeof wide ? (void *)&wide : (void *)&narrow, bytes, size);
    return size == sizeof wide ? wide : narrow;
}

/* A set is a length, a version, a unit's offset, two sizes, and aligned pairs of start and size. */
static void read_arange_set(GArray *ranges, const unsigned char *set, size_t size,
                            size_t length_field)
{
    size_t offset_size = length_field == sizeof(uint32_t) ? sizeof(uint32_t) : sizeof(uint64_t);
    size_t offset_at = length_field + sizeof(uint16_t);
    size_t header = offset_at + offset_size + 2;
    if (size < header)
        return;
    size_t word = set[header - 2], pair = 2 * word;
    if ((word != sizeof(uint32_t) && word != sizeof(uint64_t)) || set[header - 1] != 0)
        return;
    uint64_t unit = read_word(set + offset_at, offset_size);
    for (size_t at = (header + pair - 1) / pair * pair; at + pair <= size; at += pair) {
        uint64_t low = read_word(set + at, word);
        ranges_add(ranges, low, low + read_word(set + at + word, word), unit);
    }
}

/* dwarf_getaranges would visit every unit, and so have all of .debug_info inflated. */
static void read_aranges(GArray *ranges, const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_file_section(file, ".debug_aranges", &header), NULL);
    if (!data || !data->d_buf || (header.sh_flags & SHF_COMPRESSED))
        return;
    const unsigned char *set = data->d_buf, *end = set + data->d_size;
    uint64_t length;
    for (size_t field; (field = read_unit_length(set, end - set, &length)); set += field + length) {
        if (length > end - set - field)
            break;
        read_arange_set(ranges, set, field + length, field);
    }
    ranges_sort(ranges);
}

static bool read_unit(struct units *units, Dwarf_Off offset, Dwarf_Die *die, Dwarf_Off *next)
{
    size_t header;
    sections_reach_unit(units->sections, SECTION_INFO, offset);
    int end = dwarf_nextcu(units->dwarf, offset, next, &header, NULL, NULL, NULL);
    bool is_read = end == 0 && dwarf_offdie(units->dwarf, offset + header, die);
    units->is_damaged |= is_read ? dwarf_tag(die) <= 0 : end != 1;
    return is_read;
}

static void scan_units(struct units *units)
{
    Dwarf_Die die;
    for (Dwarf_Off offset = 0, next; read_unit(units, offset, &die, &next); offset = next)
        add_die_ranges(units->ranges, &die, offset);
    ranges_sort(units->ranges);
    units->scanned = true;
}

static struct unit *open_unit(struct units *units, Dwarf_Off offset)
{
    Dwarf_Die die, split = {0};
    Dwarf_Off next;
    if (!read_unit(units, offset, &die, &next))
        return NULL;

    Dwarf_Attribute attribute;
    Dwarf_Word lines;
    if (dwarf_formudata(dwarf_attr(&die, DW_AT_stmt_list, &attribute), &lines) == 0)
        sections_reach_unit(units->sections, SECTION_LINE, lines);

    uint8_t type;
    bool is_split = dwarf_cu_info(die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                    type == DW_UT_skeleton && split.addr;
    struct unit *unit = g_new(struct unit, 1);
    *unit = (struct unit){
        .die = die,
        .folder = dwarf_formstring(dwarf_attr(&die, DW_AT_comp_dir, &attribute)),
        .scopes = scopes_new(is_split ? &split : &die),
    };
    return unit;
}

static void free_unit(void *pointer)
{
    struct unit *unit = pointer;
    scopes_free(unit->scopes);
    g_free(unit);
}

struct units *units_new(const struct elf_file *file, Dwarf *dwarf, struct sections *sections)
{
    struct units *units = g_new(struct units, 1);
    *units = (struct units){
        .dwarf = dwarf,
        .sections = sections,
        .ranges = ranges_new(),
        .opened = g_hash_table_new_full(NULL, NULL, NULL, free_unit),
    };
    read_aranges(units->ranges, file);
    return units;
}

void units_free(struct units *units)
{
    g_array_unref(units->ranges);
    g_hash_table_unref(units->opened);
    g_free(units);
}

struct unit *units_find(struct units *units, uint64_t address)
{
    const struct range *range = ranges_find(units->ranges, address);
    if (!range && !units->scanned) {
        scan_units(units);
        range = ranges_find(units->ranges, address);
    }
    if (!range)
        return NULL;
    struct unit *unit = g_hash_table_lookup(units->opened, GSIZE_TO_POINTER(range->value));
    if (!unit && (unit = open_unit(units, range->value)))
        g_hash_table_insert(units->opened, GSIZE_TO_POINTER(range->value), unit);
    return unit;
}

bool units_are_damaged(const struct units *units)
{
    return units->is_damaged;
}
