/*
 * Each jump is written or removed by one system call, and the process works with any subset of
 * them. So it does not matter where in here the collector dies.
 */
#include "attach/jumps.h"

#include "attach/safety.h"
#include "attach/visitor.h"
#include "probes/prologue.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

enum {
    PATIENCE_US = 3 * G_USEC_PER_SEC,
    FIRST_PAUSE_US = 200,
    LONGEST_PAUSE_US = 100000,
    TRIES_FOR_A_PROBE = 8,
    FUNCTION_ALIGNMENT = 16,
    LONGEST_FUNCTION = 1 << 17,
    SYSCALL_BYTES = 2,
};

struct surgery {
    struct target *target;
    struct wire_attachment *attachment; /* a copy */
    struct unwinder *unwinder;
    uint8_t (*stubs)[WIRE_DETOUR_STUB_BYTES];
    GArray *missed;
    unsigned tries;
    bool is_done;
    GError *error;
};

#define FIELD(surgery, name) \
    ((surgery)->target->attachment + offsetof(struct wire_attachment, name))

static bool read_attachment(struct surgery *surgery)
{
    struct memory *memory = &surgery->target->memory;
    struct wire_attachment *copy = surgery->attachment;
    return target_is_there(surgery->target) &&
           memory_read(memory, surgery->target->attachment, copy,
                       offsetof(struct wire_attachment, jumps)) &&
           strncmp(copy->version, TRACK_VERSION_TEXT, sizeof copy->version) == 0 &&
           copy->bytes == sizeof *copy && copy->detour_count <= WIRE_MAX_DETOURS &&
           copy->jump_count <= WIRE_MAX_JUMPS &&
           memory_read(memory, FIELD(surgery, jumps), copy->jumps,
                       copy->jump_count * sizeof *copy->jumps);
}

static struct surgery surgery_on(struct target *target)
{
    return (struct surgery){target, .attachment = g_new0(struct wire_attachment, 1)};
}

static void surgery_clear(struct surgery *surgery)
{
    g_free(surgery->attachment);
    g_free(surgery->stubs);
}

/* Stops all threads again and again, until `step` is done or has failed. Gives an errno or 0. */
static int operate(struct surgery *surgery, threads_visitor *step)
{
    int64_t deadline = g_get_monotonic_time() + PATIENCE_US;
    for (unsigned pause = FIRST_PAUSE_US;; pause = MIN(2 * pause, LONGEST_PAUSE_US)) {
        surgery->unwinder = unwinder_new(&surgery->target->memory);
        int refusal = threads_hold(surgery->target->pid, 0, step, surgery);
        unwinder_free(surgery->unwinder);
        surgery->tries += !refusal;
        if (surgery->is_done || surgery->error || (refusal && refusal != ETIMEDOUT))
            return refusal;
        if (g_get_monotonic_time() > deadline)
            return ETIMEDOUT;
        g_usleep(pause);
    }
}

static bool conclude(struct surgery *surgery, int refusal, const char *lateness, GError **error)
{
    if (surgery->error)
        g_propagate_error(error, surgery->error);
    else if (refusal == ETIMEDOUT)
        target_refuse(error, "%s; try again later", lateness);
    else if (refusal)
        target_refuse_tracing(surgery->target->pid, refusal, error);
    surgery_clear(surgery);
    return surgery->is_done;
}

static const struct thread *any_stopped(const struct threads *threads)
{
    const struct thread *thread = &g_array_index(threads->all, struct thread, 0);
    while (!thread->is_stopped)
        thread++;
    return thread;
}

static bool has_code(struct surgery *surgery, uint64_t address, const uint8_t *code)
{
    uint8_t found[WIRE_JUMP_BYTES];
    return memory_read(&surgery->target->memory, address, found, sizeof found) &&
           memcmp(found, code, sizeof found) == 0;
}

/* Gives why the function cannot be hooked, or NULL. Either way, the stub can stand in for it. */
static const char *make_stub(struct memory *memory, const struct wire_detour *detour, uint8_t *stub)
{
    static const uint8_t jump_through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    _Static_assert(WIRE_DETOUR_RESUME + WIRE_MOVED_BYTES <= WIRE_DETOUR_STUB_BYTES, "it must fit");
    uint8_t *resume = stub + WIRE_DETOUR_RESUME;
    memcpy(mempcpy(stub, jump_through_next_word, sizeof jump_through_next_word), &detour->hook,
           sizeof detour->hook);
    memcpy(mempcpy(resume, jump_through_next_word, sizeof jump_through_next_word),
           &detour->function, sizeof detour->function);

    uint64_t end = detour->function + detour->function_bytes;
    end += -end % FUNCTION_ALIGNMENT;
    if (!detour->function_bytes || detour->function_bytes > LONGEST_FUNCTION)
        return "its size is not known";
    struct function_code code = {
        (const uint8_t *)memory_window(memory, (struct wire_span){detour->function, end}),
        detour->function_bytes, end - detour->function};
    struct wire_patch patch = {0};
    const char *refusal = prologue_move(code, &patch);
    if (!refusal &&
        !wire_patch_place(&patch, detour->function, detour->stub + WIRE_DETOUR_RESUME, patch.moved))
        refusal = "its stub is too far away";
    if (!refusal)
        memcpy(resume, patch.moved, patch.moved_bytes);
    return refusal;
}

static bool make_stubs(struct surgery *surgery)
{
    struct wire_attachment *attachment = surgery->attachment;
    if (!read_attachment(surgery))
        return target_refuse(&surgery->error, "it has ended");
    surgery->stubs = g_malloc0_n(attachment->detour_count, sizeof *surgery->stubs);
    for (size_t i = 0; i < attachment->detour_count; i++) {
        struct wire_detour *detour = &attachment->detours[i];
        const char *refusal = make_stub(&surgery->target->memory, detour, surgery->stubs[i]);
        if (refusal && detour->is_vital)
            return target_refuse(
                &surgery->error,
                "its %.*s cannot be hooked, since %s; start the program with track run",
                (int)sizeof detour->name, detour->name, refusal);
        if (refusal)
            attachment->jumps[i].address = 0;
    }
    return true;
}

/* The addresses at which the threads will go on, apart from return addresses. NULL if unknown. */
static GArray *places_to_resume(struct surgery *surgery, const struct threads *threads)
{
    g_autoptr(GArray) places = spans_new();
    struct wire_span visitor = visitor_place(surgery->target);
    for (unsigned i = 0; i < threads->all->len; i++) {
        const struct thread *thread = &g_array_index(threads->all, struct thread, i);
        g_autoptr(GArray) frames = safety_frames(surgery->unwinder, thread);
        for (unsigned k = 0; k < frames->len; k++) {
            const struct wire_frame *frame = &g_array_index(frames, struct graph_frame, k).state;
            if (span_contains(visitor, frame->pc))
                return NULL;
            uint64_t back = !k && thread->restart != RESTART_NOT ? SYSCALL_BYTES : 0;
            if (frame->is_interrupted)
                spans_add(places, (struct wire_span){frame->pc - back, frame->pc + 1});
        }
    }
    return g_steal_pointer(&places);
}

static bool would_cut_short(const GArray *places, const struct wire_jump *jump)
{
    unsigned index = spans_first_after(places, jump->address + 1);
    return index < places->len &&
           g_array_index(places, struct wire_span, index).start < jump->address + WIRE_JUMP_BYTES;
}

static void write_all(const struct threads *threads, void *context)
{
    struct surgery *surgery = context;
    const struct wire_attachment *attachment = surgery->attachment;
    const struct thread *thread = any_stopped(threads);
    if (!target_is_there(surgery->target)) {
        target_refuse(&surgery->error, "it has started another program");
        return;
    }
    g_autoptr(GArray) places = places_to_resume(surgery, threads);
    if (!places)
        return;
    for (size_t i = 0; i < attachment->jump_count; i++) {
        bool is_detour = i < attachment->detour_count;
        if (would_cut_short(places, &attachment->jumps[i]) &&
            (is_detour || surgery->tries < TRIES_FOR_A_PROBE))
            return;
    }
    for (size_t i = 0; i < attachment->detour_count; i++) {
        const struct wire_jump *jump = &attachment->jumps[i];
        if ((jump->address && !has_code(surgery, jump->address, jump->original)) ||
            !thread_write(thread, attachment->detours[i].stub, surgery->stubs[i],
                          sizeof *surgery->stubs)) {
            target_refuse(&surgery->error, "its code could not be changed; try again");
            return;
        }
    }
    for (size_t i = 0; i < attachment->jump_count; i++) {
        const struct wire_jump *jump = &attachment->jumps[i];
        if (jump->address &&
            (would_cut_short(places, jump) || !has_code(surgery, jump->address, jump->original) ||
             !thread_write(thread, jump->address, jump->code, sizeof jump->code)))
            g_array_append_vals(surgery->missed, &jump->address, 1);
    }
    surgery->is_done = true;
}

bool jumps_write(struct target *target, GArray *missed, GError **error)
{
    struct surgery surgery = surgery_on(target);
    surgery.missed = missed;
    int refusal = make_stubs(&surgery) ? operate(&surgery, write_all) : 0;
    return conclude(&surgery, refusal, "its threads could not all be stopped", error);
}

static void write_word(const struct thread *thread, uint64_t address, uint64_t word)
{
    if (address)
        thread_write(thread, address, &word, sizeof word);
}

static void undo(struct surgery *surgery, const struct thread *thread)
{
    const struct wire_attachment *attachment = surgery->attachment;
    write_word(thread, attachment->generation, 0);
    for (const struct wire_jump *jump = attachment->jumps;
         jump < attachment->jumps + attachment->jump_count; jump++)
        if (has_code(surgery, jump->address, jump->code))
            thread_write(thread, jump->address, jump->original, sizeof jump->original);
}

/* After an exec, there is nothing to read and nothing to remove. */
static void remove_all(const struct threads *threads, void *context)
{
    struct surgery *surgery = context;
    if (read_attachment(surgery))
        undo(surgery, any_stopped(threads));
    surgery->is_done = true;
}

bool jumps_remove(struct target *target)
{
    struct surgery surgery = surgery_on(target);
    return conclude(&surgery, operate(&surgery, remove_all), "", NULL);
}

static bool has_collector(struct surgery *surgery)
{
    const struct wire_attachment *attachment = surgery->attachment;
    struct memory *memory = &surgery->target->memory;
    struct wire_arena arena;
    uint64_t generation = 0; /* which it is in a forked child */
    return attachment->arena &&
           memory_read(memory, attachment->generation, &generation, sizeof generation) &&
           generation &&
           memory_read(memory, attachment->arena, &arena, offsetof(struct wire_arena, missed)) &&
           wire_collector_id(&arena);
}

static bool check_recorder(struct surgery *surgery)
{
    if (!read_attachment(surgery))
        return target_refuse(&surgery->error,
                             "it has the recorder of another release of libtrack; restart it");
    if (surgery->attachment->came_at_start)
        return target_refuse(&surgery->error,
                             "it is already recorded, as it was started by track run or with "
                             "TRACK_OUTPUT; use track mark --scan on that run's record");
    if (has_collector(surgery))
        return target_refuse(&surgery->error,
                             "it is already being recorded; let the other track finish first");
    return true;
}

static bool is_in_recorder(const struct surgery *surgery, uint64_t pc)
{
    const struct wire_attachment *attachment = surgery->attachment;
    for (size_t i = 0; i < attachment->detour_count; i++)
        if (pc - attachment->detours[i].stub < WIRE_DETOUR_STUB_BYTES)
            return true;
    return span_contains(surgery->target->recorder.span, pc) &&
           pc + 1 != attachment->wrapped_return;
}

static void clear_away(const struct threads *threads, void *context)
{
    struct surgery *surgery = context;
    if (!check_recorder(surgery))
        return;
    undo(surgery, any_stopped(threads));
    for (unsigned i = 0; i < threads->all->len; i++) {
        const struct thread *thread = &g_array_index(threads->all, struct thread, i);
        g_autoptr(GArray) frames = safety_frames(surgery->unwinder, thread);
        /* The hook of pthread_join may wait for days, and uses nothing of the recorder meanwhile.
         */
        unsigned harmless = safety_is_awaiting_news(thread);
        for (unsigned k = 0; k < frames->len; k++)
            if (is_in_recorder(surgery, g_array_index(frames, struct graph_frame, k).state.pc) &&
                !harmless--)
                return;
    }
    write_word(any_stopped(threads), FIELD(surgery, may_be_in_use), false);
    surgery->is_done = true;
}

bool jumps_check_recorder(struct target *target, GError **error)
{
    struct surgery surgery = surgery_on(target);
    surgery.is_done = check_recorder(&surgery);
    return conclude(&surgery, 0, "", error);
}

bool jumps_clear_away(struct target *target, GError **error)
{
    struct surgery surgery = surgery_on(target);
    bool is_usable = check_recorder(&surgery);
    surgery.is_done = is_usable && !surgery.attachment->may_be_in_use;
    int refusal = is_usable && !surgery.is_done ? operate(&surgery, clear_away) : 0;
    return conclude(&surgery, refusal, "one of its threads is still inside the recorder", error);
}
