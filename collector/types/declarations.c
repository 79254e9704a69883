/* Compares the line of a declaration with the lines that are running. */
#include "types/declarations.h"

#include "types/entries.h"

/* How far ahead the end of a statement is looked for. */
enum { MOST_LINES = 16, MOST_ROWS = 64 };

static uint64_t line_of(Dwarf_Line *row)
{
    int line;
    return dwarf_lineno(row, &line) == 0 ? (uint64_t)line : 0;
}

static uint64_t address_of(Dwarf_Line *row)
{
    Dwarf_Addr address;
    return dwarf_lineaddr(row, &address) == 0 ? address : UINT64_MAX;
}

static size_t first_row_after(Dwarf_Lines *rows, size_t count, uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (address_of(dwarf_onesrcline(rows, middle)) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/*
 * The code of a statement of several lines comes back to its first, to make the outermost call and
 * store the result, and then goes on to the next. The code that cleans up after exceptions comes
 * back too, but leads only to the function's last line.
 */
static void find_resumed(struct progress *progress, Dwarf_Die *unit, uint64_t pc, uint64_t end)
{
    Dwarf_Lines *rows;
    size_t count;
    if (dwarf_getsrclines(unit, &rows, &count) != 0)
        return;
    const char *file = dwarf_linesrc(dwarf_getsrc_die(unit, pc), NULL, NULL);
    uint64_t last_line = line_of(dwarf_getsrc_die(unit, end - 1));
    uint32_t revisited = 0;
    size_t next = first_row_after(rows, count, pc);
    for (size_t i = next; i < MIN(count, next + MOST_ROWS); i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        uint64_t line = line_of(row);
        if (address_of(row) >= end || dwarf_linesrc(row, NULL, NULL) != file || line == last_line)
            return;
        if (line > progress->line)
            progress->resumed = revisited;
        if (line > progress->line + MOST_LINES || (line && line + MOST_LINES < progress->line))
            return;
        if (line && line < progress->line)
            revisited |= UINT32_C(1) << (progress->line - line);
    }
}

struct progress progress_at(struct debug_info *info, Dwarf_Die *function, uint64_t pc)
{
    Dwarf_Die *unit = debug_info_unit(info, pc);
    struct progress progress = {.line = unit ? line_of(dwarf_getsrc_die(unit, pc)) : 0};
    Dwarf_Addr start, end;
    if (progress.line && dwarf_lowpc(function, &start) == 0 && dwarf_highpc(function, &end) == 0) {
        progress.is_entering = dwarf_getsrc_die(unit, start) == dwarf_getsrc_die(unit, pc);
        find_resumed(&progress, unit, pc, end);
    }
    return progress;
}

struct progress progress_of_caller(Dwarf_Die *call)
{
    return (struct progress){.line = entry_number(call, DW_AT_call_line)};
}

bool progress_has_set(struct progress progress, Dwarf_Die *variable)
{
    if (dwarf_tag(variable) == DW_TAG_formal_parameter)
        return !progress.is_entering;
    uint64_t line = entry_number(variable, DW_AT_decl_line);
    return line && line < progress.line &&
           (progress.line - line > MOST_LINES || !(progress.resumed >> (progress.line - line) & 1));
}
