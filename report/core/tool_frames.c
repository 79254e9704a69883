/* Loads the frames of each address once. Tail callers are left out, as the other tools do. */
#include "core/tool_frames.h"

#include "core/arrays.h"
#include "core/tool_frames.sql.h"

#include <libiberty/demangle.h>
#include <string.h>

enum { STRING_BLOCK = 65536 };

struct tool_frames {
    struct record *record;
    GStringChunk *strings;
    GHashTable *by_address; /* to an array of frames, the first of which is what it called */
    int64_t latest_stack;
    GPtrArray *latest;
};

struct tool_frames *tool_frames_new(struct record *record)
{
    struct tool_frames frames = {
        record, g_string_chunk_new(STRING_BLOCK),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref), 0,
        g_ptr_array_new()};
    return g_memdup2(&frames, sizeof frames);
}

void tool_frames_free(struct tool_frames *frames)
{
    g_ptr_array_unref(frames->latest);
    g_hash_table_unref(frames->by_address);
    g_string_chunk_free(frames->strings);
    g_free(frames);
}

void close_up_angles(char *name)
{
    char *to = name;
    for (const char *from = name; *from; from++)
        if (from == name || from[0] != ' ' || to[-1] != '>' || from[1] != '>')
            *to++ = *from;
    *to = '\0';
}

static const char *intern(struct tool_frames *frames, const char *text)
{
    return text && *text ? g_string_chunk_insert_const(frames->strings, text) : NULL;
}

static struct tool_frame named(struct tool_frames *frames, const char *function, const char *symbol)
{
    g_autofree char *demangled =
        symbol ? cplus_demangle(symbol, DMGL_GNU_V3 | DMGL_PARAMS | DMGL_ANSI) : NULL;
    g_autofree char *full_name = g_strdup(demangled ?: symbol ?: function);
    if (full_name)
        close_up_angles(full_name);
    return (struct tool_frame){
        .function = intern(frames, function), intern(frames, symbol), intern(frames, full_name)};
}

static void clear_frame(void *frame)
{
    g_strfreev(((struct tool_frame *)frame)->aliases);
}

static GArray *load_address(struct tool_frames *frames, int64_t address)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct tool_frame));
    g_array_set_clear_func(all, clear_frame);
    const struct allocator_row *called = sql_allocator(frames->record, address);
    const char *allocator = called ? called->function : NULL;
    struct tool_frame frame = named(frames, allocator, allocator);
    frame.is_allocator = true;
    g_array_append_val(all, frame);
    const char *aliases = NULL;
    EACH_ROW (row, sql_frames(frames->record, address)) {
        frame = named(frames, row->function, row->linkage_name);
        frame.file = intern(frames, row->file);
        frame.line = (uint32_t)row->line;
        frame.module = intern(frames, row->path);
        frame.real_module = intern(frames, row->real_path);
        frame.is_inlined = true;
        aliases = intern(frames, row->aliases);
        g_array_append_val(all, frame);
    }
    struct tool_frame *outermost = &g_array_index(all, struct tool_frame, all->len - 1);
    outermost->is_inlined = false;
    outermost->aliases = aliases ? g_strsplit(aliases, " ", -1) : NULL;
    g_hash_table_insert(frames->by_address, GSIZE_TO_POINTER(address), all);
    return all;
}

const GPtrArray *tool_frames_of(struct tool_frames *frames, int64_t stack)
{
    if (stack == frames->latest_stack)
        return frames->latest;
    frames->latest_stack = stack;
    g_ptr_array_set_size(frames->latest, 0);
    EACH_ROW (row, sql_stack(frames->record, stack)) {
        GArray *at = g_hash_table_lookup(frames->by_address, GSIZE_TO_POINTER(row->address))
                         ?: load_address(frames, row->address);
        EACH (struct tool_frame, frame, at)
            if (!frame->is_allocator || !frames->latest->len)
                g_ptr_array_add(frames->latest, frame);
    }
    return frames->latest;
}
