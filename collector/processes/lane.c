/* Heap events take a short path from here; all others become a struct event first. */
#include "processes/lane.h"

#include "base/text.h"
#include "blocks/mappings.h"
#include "blocks/started_threads.h"
#include "objects/objects.h"
#include "processes/dispatch.h"
#include "processes/scopes.h"
#include "state/misuses.h"
#include "state/modules.h"

enum {
    MOST_MOVING = 8,         /* signal handlers can nest reallocations */
    EVENTS_AHEAD = 16,       /* enough to hide a cache miss */
    CACHED_BLOCKS = 1 << 13, /* a smaller table stays in the cache by itself */
};

struct known_stack {
    struct site *site; /* of its latest heap block */
    stack_id stack;
};

struct lane {
    struct process *process;    /* NULL until it has introduced itself */
    struct known_stack *stacks; /* by the ring's own ids */
    uint32_t stack_count;
    uint64_t last_allocated;
    const uint64_t *ahead; /* the first event of the batch whose block is not prefetched */
    struct scopes scopes;
    struct processes *processes;
    uint32_t token, tid;
    size_t moving_count;
    struct moving_block moving[MOST_MOVING];
};

struct lane *lane_new(struct processes *processes, uint32_t token)
{
    struct lane *lane = g_new0(struct lane, 1);
    lane->processes = processes;
    lane->token = token;
    lane->stacks = g_new0(struct known_stack, lane->stack_count = 1);
    return lane;
}

void lane_free(struct lane *lane)
{
    scopes_clear(&lane->scopes);
    g_free(lane->stacks);
    g_free(lane);
}

void lane_lose_events(struct lane *lane)
{
    struct process *process = processes_find(lane->processes, lane->token);
    if (process)
        process_lose_events(process);
    else
        run_gap(lane->processes->run, 0,
                "the events of a process were lost: libtrack's shared memory was written over");
}

static struct known_stack *stack_of(const struct lane *lane, uint64_t header)
{
    uint32_t id = wire_stack_of(header);
    return &lane->stacks[id < lane->stack_count ? id : 0];
}

static void define_stack(struct lane *lane, const uint64_t *event)
{
    uint32_t id = wire_stack_of(*event), known = lane->stack_count;
    if (id >= known) {
        lane->stack_count = MIN(2 * id, WIRE_STACK_LIMIT);
        lane->stacks = g_renew(struct known_stack, lane->stacks, lane->stack_count);
        memset(lane->stacks + known, 0, (lane->stack_count - known) * sizeof *lane->stacks);
    }
    if (id)
        lane->stacks[id] = (struct known_stack){
            .stack = modules_stack(lane->process->modules, event + WIRE_HEADER_WORDS,
                                   wire_words_of(*event) - WIRE_HEADER_WORDS)};
}

static struct site_key key_for(const struct lane *lane, enum space space, stack_id stack)
{
    const struct scope *scope = &lane->scopes.current;
    return (struct site_key){stack, space, NULL, scope->tag, .kept = scope->kept};
}

static struct site *site_for(const struct lane *lane, enum space space, stack_id stack)
{
    return sites_get(&lane->process->blocks->sites, key_for(lane, space, stack));
}

static inline struct site *heap_site(const struct lane *lane, struct known_stack *known)
{
    const struct scope *scope = &lane->scopes.current;
    const struct site *site = known->site;
    if (G_UNLIKELY(!site || site->key.tag != scope->tag || site->key.kept != scope->kept))
        known->site = site_for(lane, SPACE_HEAP, known->stack);
    return known->site;
}

static struct moving_block *push_move(struct lane *lane)
{
    /* The oldest was left by a longjmp. Its block stays alive. */
    if (lane->moving_count == MOST_MOVING)
        memmove(lane->moving, lane->moving + 1, --lane->moving_count * sizeof *lane->moving);
    return &lane->moving[lane->moving_count++];
}

static const struct moving_block *pop_move(struct lane *lane, enum wire_kind begin)
{
    bool matches = lane->moving_count &&
                   wire_kind_of(lane->moving[lane->moving_count - 1].began_with) == begin;
    return matches ? &lane->moving[--lane->moving_count] : NULL;
}

static void begin_move(struct lane *lane, const uint64_t *event)
{
    struct blocks *blocks = lane->process->blocks;
    const uint64_t *argument = event + WIRE_HEADER_WORDS;
    stack_id stack = stack_of(lane, *event)->stack;
    struct moving_block *moving = push_move(lane);
    *moving = wire_kind_of(*event) == WIRE_REALLOC_BEGIN
                  ? heap_begin_realloc(&blocks->heap, WIRE_ALLOCATOR_HEAP, argument[0], stack)
                  : mappings_begin_remap(blocks->mappings, argument[0], argument[1], stack);
    moving->began_with = *event;
}

static void end_move(struct lane *lane, const uint64_t *event)
{
    struct blocks *blocks = lane->process->blocks;
    uint64_t start = event[WIRE_HEADER_WORDS], bytes = event[WIRE_HEADER_WORDS + 1];
    enum wire_kind begin =
        wire_kind_of(*event) == WIRE_REALLOC_END ? WIRE_REALLOC_BEGIN : WIRE_REMAP_BEGIN;
    const struct moving_block *old = pop_move(lane, begin);
    if (!old)
        return;
    if (begin == WIRE_REMAP_BEGIN) {
        mappings_end_remap(blocks->mappings, old, start, bytes,
                           key_for(lane, SPACE_MAPPING, old->stack));
    } else if (!start && bytes) {
        heap_cancel_realloc(&blocks->heap, old);
    } else {
        /* A signal handler may have given the id to another stack. */
        struct known_stack *known = stack_of(lane, old->began_with), own = {.stack = old->stack};
        known = known->stack == old->stack ? known : &own;
        heap_end_realloc(&blocks->heap, old, start, bytes, start ? heap_site(lane, known) : NULL);
        lane->last_allocated = start;
    }
}

/* Makes room for a block of an own allocator, and gives its site. */
static struct site *carve(struct lane *lane, uint8_t allocator, uint64_t start, uint64_t bytes,
                          stack_id stack)
{
    struct blocks *blocks = lane->process->blocks;
    const struct scope *scope = &lane->scopes.current;
    carving_make_room(carving_of(blocks), allocator, start, bytes, lane->last_allocated);
    lane->last_allocated = start;
    return sites_get(&blocks->sites, (struct site_key){stack, SPACE_HEAP, NULL, scope->tag,
                                                       scope->kept, allocator});
}

static void end_own_move(struct lane *lane, uint8_t allocator, uint64_t start, uint64_t bytes)
{
    struct heap *heap = &lane->process->blocks->heap;
    const struct moving_block *old = pop_move(lane, WIRE_OWN_REALLOC_BEGIN);
    if (old && (start || !bytes)) {
        bytes = wire_stated_bytes(bytes);
        heap_end_realloc(heap, old, start, bytes,
                         start ? carve(lane, allocator, start, bytes, old->stack) : NULL);
    } else if (old) {
        if (old->memory.start)
            carving_make_room(heap->carving, allocator, old->memory.start, old->memory.bytes, 0);
        heap_cancel_realloc(heap, old);
    }
}

static void apply_own(struct lane *lane, const struct event *event)
{
    struct blocks *blocks = lane->process->blocks;
    struct heap *heap = &blocks->heap;
    uint8_t allocator = event->argument[0] % WIRE_ALLOCATORS;
    uint64_t start = event->argument[1];
    if (!start && event->kind != WIRE_OWN_REALLOC_END)
        return;
    if (event->kind == WIRE_OWN_REALLOC_END) {
        end_own_move(lane, allocator, start, event->argument[2]);
    } else if (event->kind == WIRE_OWN_ALLOC) {
        uint64_t bytes = wire_stated_bytes(event->argument[2]);
        heap_allocate(heap, start, bytes, carve(lane, allocator, start, bytes, event->stack));
    } else if (event->kind == WIRE_OWN_REALLOC_BEGIN) {
        carving_of(blocks);
        struct moving_block *moving = push_move(lane);
        *moving = heap_begin_realloc(heap, allocator, start, event->stack);
        moving->began_with = event->kind;
    } else if (allocator == WIRE_ALLOCATOR_HEAP) {
        const struct block *block = map_find(&heap->table.blocks, start);
        if (block && block->state == BLOCK_LIVE)
            heap_free(heap, start, event->stack, false);
    } else if (carving_take_back(carving_of(blocks), allocator, start, event->stack,
                                 event->argument[2], false)) {
        heap_end_block(heap, start, event->stack, start == lane->last_allocated);
    }
}

static void route(struct lane *lane, const struct event *event)
{
    struct process *process = lane->process;
    switch (event->kind) {
    case WIRE_THREAD:
        lane->tid = (uint32_t)event->argument[0];
        lane->moving_count = lane->last_allocated = 0;
        scopes_clear(&lane->scopes);
        break;
    case WIRE_PROCESS:
    case WIRE_FORK ... WIRE_EXIT:
    case WIRE_DETACHED:
        processes_apply(lane->processes, lane->token, event);
        break;
    case WIRE_PARENT_PUSH ... WIRE_KEEP_END:
        scopes_apply(&lane->scopes, process, event);
        break;
    case WIRE_OWN_ALLOC ... WIRE_OWN_REALLOC_END:
        apply_own(lane, event);
        break;
    case WIRE_MAP:
        mappings_map(process->blocks->mappings, event->argument[0], event->argument[1],
                     (unsigned)event->argument[2],
                     site_for(lane, mappings_space((unsigned)event->argument[2]), event->stack));
        break;
    case WIRE_THREAD_START:
        started_threads_add(process->blocks->threads, event->argument[0], event->argument[1],
                            event->argument[2] ? NULL : site_for(lane, SPACE_THREAD, event->stack));
        break;
    default:
        process_apply(process, event);
    }
}

static void note_odd_text(struct lane *lane, const struct event *event, const char *text,
                          bool was_mended)
{
    enum { LONGEST_SUFFIX = sizeof "...0123456789abcdef" };
    size_t length = strlen(text), uncut = WIRE_MAX_TEXT_BYTES - LONGEST_SUFFIX;
    bool was_cut = length > uncut && strstr(text + uncut, "...");
    if (was_cut || was_mended)
        misuses_add(lane->process->misuses,
                    &(struct misuse){was_cut ? MISUSE_LONG_TEXT : MISUSE_INVALID_TEXT,
                                     .type = "an annotation", .stack = event->stack});
}

/* The clock is still being calibrated, so a later stamp could give an earlier time. */
static int64_t time_of(const struct lane *lane, uint64_t stamp)
{
    int64_t time_ns = clock_time(&lane->processes->run->clock, stamp);
    if (lane->process)
        time_ns = lane->process->time_ns = MAX(time_ns, lane->process->time_ns + 1);
    return time_ns;
}

static void apply_general(struct lane *lane, const uint64_t *words)
{
    struct event event = {.kind = wire_kind_of(*words),
                          .stack = stack_of(lane, *words)->stack,
                          .argument = words + WIRE_HEADER_WORDS,
                          .time_ns = time_of(lane, words[1]),
                          .tid = lane->tid,
                          .scope = &lane->scopes.current};
    if (!wire_texts_of(*words)) {
        route(lane, &event);
        return;
    }
    wire_split_texts(words, event.text);
    char *mended[2] = {NULL, NULL};
    /* A module's path has to open the file. */
    for (int i = event.kind == WIRE_MODULE; i < 2; i++) {
        if (event.text[i] && !g_utf8_validate(event.text[i], -1, NULL))
            event.text[i] = mended[i] = text_escape_invalid(event.text[i]);
        if (event.text[i] && event.stack)
            note_odd_text(lane, &event, event.text[i], mended[i]);
    }
    route(lane, &event);
    g_free(mended[0]);
    g_free(mended[1]);
}

static void apply_uncommon(struct lane *lane, const uint64_t *event)
{
    enum wire_kind kind = wire_kind_of(*event);
    if (kind == WIRE_FRAMES)
        define_stack(lane, event);
    else if (kind == WIRE_REALLOC_BEGIN || kind == WIRE_REMAP_BEGIN)
        begin_move(lane, event);
    else if (kind == WIRE_REALLOC_END || kind == WIRE_REMAP_END)
        end_move(lane, event);
    else
        apply_general(lane, event);
}

static bool find_process(struct lane *lane, const uint64_t *event)
{
    if (wire_kind_of(*event) == WIRE_PROCESS)
        apply_general(lane, event);
    lane->process = processes_find(lane->processes, lane->token);
    if (!lane->process)
        lane_lose_events(lane);
    return lane->process;
}

/* Nearly every event names a block first, and a useless prefetch costs less than a branch. */
static inline const uint64_t *look_ahead(const struct map *blocks, const uint64_t *event,
                                         const uint64_t *end)
{
    if (end - event <= WIRE_HEADER_WORDS)
        return event;
    map_prefetch(blocks, event[WIRE_HEADER_WORDS]);
    return event + wire_words_of(*event);
}

static void look_at_next_reference(const struct lane *lane, const uint64_t *event,
                                   const uint64_t *end)
{
    const uint64_t *next = event + wire_words_of(*event);
    if (next != end && (wire_kind_of(*next) == WIRE_REF || wire_kind_of(*next) == WIRE_UNREF))
        objects_prefetch(lane->process->objects, next[WIRE_HEADER_WORDS],
                         next[WIRE_HEADER_WORDS + 1]);
}

/*
 * A window's time is up somewhere in this round, so events go one stamp at a time. A heap event may
 * carry an old stamp, but it came after the round before.
 */
static uint64_t pass_time(struct process *process, uint64_t stamp)
{
    const struct clock *clock = &process->run->clock;
    windows_pass_time(process->windows, MAX(clock_time(clock, stamp), clock->earlier_ns));
    return stamp;
}

const uint64_t *lane_apply(struct lane *lane, const uint64_t *events, const uint64_t *end,
                           uint64_t until)
{
    if (G_UNLIKELY(!lane->process) && !find_process(lane, events))
        return end;
    struct heap *heap = &lane->process->blocks->heap;
    if (G_UNLIKELY(lane->process->run->clock.now_ns >= lane->process->windows->due_ns))
        until = pass_time(lane->process, events[1]);
    const uint64_t *ahead = lane->ahead;
    do {
        ahead = look_ahead(&heap->table.blocks, ahead, end);
        uint64_t header = *events;
        const uint64_t *argument = events + WIRE_HEADER_WORDS;
        if (wire_kind_of(header) == WIRE_ALLOC) {
            heap_allocate(heap, argument[0], argument[1], heap_site(lane, stack_of(lane, header)));
            lane->last_allocated = argument[0];
            events = argument + 2;
        } else if (wire_kind_of(header) == WIRE_FREE) {
            heap_free(heap, argument[0], stack_of(lane, header)->stack,
                      argument[0] == lane->last_allocated);
            events = argument + 1;
        } else {
            look_at_next_reference(lane, events, end);
            apply_uncommon(lane, events);
            events += wire_words_of(header);
        }
    } while (events != end && events[1] <= until);
    lane->ahead = ahead;
    lane->process->awaits_tick = true;
    return events;
}

void lane_prefetch(struct lane *lane, const uint64_t *events, const uint64_t *end)
{
    const struct map *blocks = lane->process ? &lane->process->blocks->heap.table.blocks : NULL;
    lane->ahead = blocks && blocks->capacity > CACHED_BLOCKS ? events : end;
    for (int i = 0; i < EVENTS_AHEAD; i++)
        lane->ahead = look_ahead(blocks, lane->ahead, end);
}
