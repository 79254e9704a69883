/* Loads stacks, and each address and frame only once. */
#include "core/stacks.h"

#include "core/site.h"
#include "core/stacks.sql.h"
#include "core/tail_frames.h"
#include "core/tool_frames.h"

#include <string.h>

enum { STRING_BLOCK = 65536 };

struct owned_frame {
    struct viz_frame frame;
    enum frame_owner owner;
    enum name_role role;
    bool has_role;
};

struct stored_stack {
    struct viz_stack stack;
    const struct viz_frame *frames[];
};

struct stack_cache {
    struct record *record;
    GPtrArray *wrappers; /* the user's, and those of the record's probes */
    GStringChunk *strings;
    struct tail_frames *tails;
    GHashTable *frames;     /* a set of owned_frame */
    GHashTable *by_address; /* id to stored_stack: the functions inlined there */
    GHashTable *ids;        /* by the stacks in by_id */
    struct tool_frames *tool_frames;
    GHashTable *by_id; /* id to stored_stack */
};

static guint frame_hash(const void *key)
{
    const struct viz_frame *frame = key;
    return (g_direct_hash(frame->function) * 31 + g_direct_hash(frame->file)) * 31 + frame->line +
           (guint)frame->offset;
}

/* The strings are interned. */
static gboolean frame_equal(const void *left, const void *right)
{
    const struct viz_frame *a = left, *b = right;
    return a->function == b->function && a->file == b->file && a->module == b->module &&
           a->line == b->line && a->offset == b->offset;
}

struct stack_cache *stack_cache_new(struct record *record, const GPtrArray *wrappers)
{
    struct stack_cache *stacks = g_new(struct stack_cache, 1);
    *stacks = (struct stack_cache){
        .record = record,
        .wrappers = g_ptr_array_new(),
        .strings = g_string_chunk_new(STRING_BLOCK),
        .tails = tail_frames_new(record),
        .frames = g_hash_table_new_full(frame_hash, frame_equal, g_free, NULL),
        .by_address = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .ids = g_hash_table_new(NULL, NULL),
        .tool_frames = tool_frames_new(record),
        .by_id = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    g_ptr_array_extend(stacks->wrappers, (GPtrArray *)wrappers, NULL, NULL);
    EACH_ROW (row, sql_probe_wrappers(record))
        g_ptr_array_add(stacks->wrappers,
                        g_string_chunk_insert(stacks->strings, row->pattern ?: ""));
    return stacks;
}

void stack_cache_free(struct stack_cache *stacks)
{
    g_ptr_array_unref(stacks->wrappers);
    g_hash_table_unref(stacks->ids);
    tool_frames_free(stacks->tool_frames);
    g_hash_table_unref(stacks->by_id);
    g_hash_table_unref(stacks->by_address);
    g_hash_table_unref(stacks->frames);
    tail_frames_free(stacks->tails);
    g_string_chunk_free(stacks->strings);
    g_free(stacks);
}

enum frame_owner frame_owner(const struct viz_frame *frame)
{
    return ((const struct owned_frame *)frame)->owner;
}

void frame_set_role(const struct viz_frame *frame, enum name_role role)
{
    struct owned_frame *owned = (struct owned_frame *)frame;
    owned->role = role;
    owned->has_role = true;
}

enum name_role frame_role(const struct viz_frame *frame)
{
    const struct owned_frame *owned = (const struct owned_frame *)frame;
    if (!owned->has_role)
        frame_set_role(frame, name_role(frame->function));
    return owned->role;
}

static const char *intern_text(struct stack_cache *stacks, const char *text)
{
    return text && *text ? g_string_chunk_insert_const(stacks->strings, text) : NULL;
}

static struct viz_frame *intern_frame(struct stack_cache *stacks, const struct address_row *row)
{
    struct viz_frame frame = {.function = intern_text(stacks, row->function),
                              .file = intern_text(stacks, row->file),
                              .line = (uint32_t)row->line,
                              .module = intern_text(stacks, row->path)};
    frame.offset = frame.line ? 0 : (uint64_t)row->offset;
    struct owned_frame *owned = g_hash_table_lookup(stacks->frames, &frame);
    if (!owned) {
        owned = g_new(struct owned_frame, 1);
        *owned =
            (struct owned_frame){.frame = frame, .owner = site_classify(&frame, stacks->wrappers)};
        /* What users build in such a prefix themselves has lines. */
        if (row->is_managed && !frame.line)
            owned->owner = MAX(owned->owner, OWNER_LIBRARY);
        owned->frame.foreign = owned->owner > OWNER_WRAPPER;
        g_hash_table_add(stacks->frames, owned);
    }
    return &owned->frame;
}

const struct viz_frame *stack_cache_line(struct stack_cache *stacks, const char *name,
                                         uint32_t line)
{
    const struct address_row *row = sql_nearest_line(stacks->record, name, line);
    return row ? intern_frame(stacks, row) : NULL;
}

static const struct viz_stack *store(GHashTable *table, int64_t id, const GArray *frames)
{
    struct stored_stack *stored = g_malloc(sizeof *stored + frames->len * sizeof(void *));
    stored->stack = (struct viz_stack){frames->len, stored->frames};
    if (frames->len)
        memcpy(stored->frames, frames->data, frames->len * sizeof(void *));
    g_hash_table_insert(table, GSIZE_TO_POINTER(id), stored);
    return &stored->stack;
}

const struct viz_stack *stack_cache_frames_at(struct stack_cache *stacks, int64_t address)
{
    const struct viz_stack *known =
        g_hash_table_lookup(stacks->by_address, GSIZE_TO_POINTER(address));
    if (known)
        return known;
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(void *));
    EACH_ROW (row, sql_address(stacks->record, address)) {
        struct viz_frame *frame = intern_frame(stacks, row);
        g_array_append_val(frames, frame);
    }
    return store(stacks->by_address, address, frames);
}

static void append_frames_at(struct stack_cache *stacks, int64_t address, GArray *frames)
{
    const struct viz_stack *inlined = stack_cache_frames_at(stacks, address);
    g_array_append_vals(frames, inlined->frames, (guint)inlined->count);
}

static void append_tail_callers(struct stack_cache *stacks, int64_t address, GArray *frames)
{
    const char *inner = NULL;
    if (frames->len)
        inner = g_array_index(frames, const struct viz_frame *, frames->len - 1)->function ?: "";
    int64_t jumps[MOST_TAIL_CALLS];
    for (size_t i = tail_frames_between(stacks->tails, address, inner, jumps); i-- > 0;)
        append_frames_at(stacks, jumps[i], frames);
}

const struct viz_stack *stack_cache_get(struct stack_cache *stacks, int64_t id)
{
    static const char digits[] = "0123456789";
    const struct viz_stack *known = g_hash_table_lookup(stacks->by_id, GSIZE_TO_POINTER(id));
    if (known)
        return known;
    g_autoptr(GArray) frames = g_array_sized_new(FALSE, FALSE, sizeof(void *), 64);
    EACH_ROW (row, sql_stack(stacks->record, id)) {
        for (char *at = (char *)row->addresses; at && (at = strpbrk(at, digits));) {
            int64_t address = g_ascii_strtoll(at, &at, 10);
            append_tail_callers(stacks, address, frames);
            append_frames_at(stacks, address, frames);
        }
    }
    known = store(stacks->by_id, id, frames);
    g_hash_table_insert(stacks->ids, (void *)known, GSIZE_TO_POINTER(id));
    return known;
}

const GPtrArray *stack_cache_tool_frames(struct stack_cache *stacks, const struct viz_stack *stack)
{
    return tool_frames_of(stacks->tool_frames,
                          (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(stacks->ids, stack)));
}
