/* The stack walk. It reads nothing that might fault: a fiber's stack can end in anything. */
#include "recorder/stacks/walk.h"

#include "recorder/arena.h"
#include "recorder/image.h"
#include "recorder/lane.h"
#include "recorder/stacks/machine.h"
#include "recorder/stacks/modules.h"

#include <errno.h>
#include <string.h>
#include <unwind.h>

enum { PAGE_BYTES = 4096, STACK_ALIGNMENT = 16, LARGEST_STACK_STEP = 64 << 20 };

extern void *__libc_stack_end;

enum step { STEP_TAKEN, STEP_AT_END, STEP_UNUSUAL };

static uintptr_t page_of(uintptr_t address)
{
    return address / PAGE_BYTES * PAGE_BYTES;
}

void walk_forget_thread(struct walk *walk)
{
    walk->own_low = walk->own_high = walk->own_floor = 0;
}

void walk_forget_code(struct walk *walk)
{
    memset(walk->recent, 0, sizeof walk->recent);
}

/* glibc puts a thread's descriptor at the top of its stack. */
static void explore_own_stack(struct walk *walk, uintptr_t frame)
{
    if (!walk->own_high) {
        uintptr_t main_top = (uintptr_t)__libc_stack_end, thread_top = (uintptr_t)pthread_self();
        uintptr_t top = main_top - frame < thread_top - frame ? main_top : thread_top;
        if (top - frame > LARGEST_STACK_STEP)
            return;
        walk->own_low = page_of(top);
        walk->own_high = walk->own_low + PAGE_BYTES;
    }
    if (frame <= walk->own_floor || walk->own_low - frame > LARGEST_STACK_STEP)
        return;
    while (walk->own_low > frame && system_page_is_readable(walk->own_low - PAGE_BYTES))
        walk->own_low -= PAGE_BYTES;
    if (walk->own_low > frame)
        walk->own_floor = walk->own_low;
}

static _Unwind_Reason_Code add_general_frame(struct _Unwind_Context *context, void *argument)
{
    struct lane *lane = argument;
    int is_interrupted = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &is_interrupted) + (uintptr_t)(is_interrupted != 0);
    if (pc <= 1 || lane->walk.depth == WIRE_MAX_FRAMES)
        return _URC_END_OF_STACK;
    modules_rule(lane, pc - 1);
    lane->walk.pcs[lane->walk.depth++] = pc;
    return _URC_NO_REASON;
}

/* Our private copy of libgcc's unwinder. Our own frames are included, and dropped when named. */
static void walk_generally(struct lane *lane)
{
    lane->walk.depth = 0;
    lane->walk.is_repeatable = false;
    _Unwind_Backtrace(add_general_frame, lane);
}

struct cursor {
    struct walk *walk;
    const uint64_t *frame;
    uint64_t pc, sp, fp;
    uintptr_t fp_slot;   /* where fp is, if it has not been needed yet */
    uintptr_t pc_slot;   /* where step last found a return address */
    uintptr_t link_slot; /* where a signal saved the link register, for the very next step */
    bool fp_is_lost;
    bool just_changed_page;
};

static bool read_slot(struct cursor *cursor, uintptr_t address, uint64_t *value)
{
    struct walk *walk = cursor->walk;
    bool is_known =
        walk_is_on_own_stack(walk, (void *)address) || page_of(address) == walk->probed_page;
    if (address % sizeof *value || (!is_known && !system_page_is_readable(page_of(address)))) {
        walk->is_repeatable = false;
        return false;
    }
    if (!is_known)
        walk->probed_page = page_of(address);
    cursor->just_changed_page = !is_known;
    *value = *(const uint64_t *)address;
    intptr_t offset = (intptr_t)(address - (uintptr_t)cursor->frame) / (intptr_t)sizeof *value;
    if (offset != (int32_t)offset || walk->slot_count == WALK_MOST_SLOTS) {
        walk->is_repeatable = false;
        return true;
    }
    walk->offsets[walk->slot_count] = (int32_t)offset;
    walk->values[walk->slot_count++] = *value;
    return true;
}

/* Most code keeps data in fp, so it is read only when a rule needs it. */
static bool load_fp(struct cursor *cursor)
{
    uintptr_t slot = cursor->fp_slot;
    cursor->fp_slot = 0;
    return !slot || read_slot(cursor, slot, &cursor->fp);
}

static enum step step_over_signal(struct cursor *cursor)
{
    uintptr_t saved = cursor->sp;
    /* The interrupted address is different every time, and would only fill the memo. */
    cursor->walk->is_repeatable = false;
    cursor->fp_slot = saved + SIGNAL_FRAME_FP;
    cursor->link_slot = SIGNAL_FRAME_LINK != 0 ? saved + SIGNAL_FRAME_LINK : 0;
    cursor->fp_is_lost = false;
    if (!read_slot(cursor, saved + SIGNAL_FRAME_SP, &cursor->sp) ||
        !read_slot(cursor, saved + SIGNAL_FRAME_PC, &cursor->pc))
        return STEP_AT_END;
    cursor->pc++; /* as if it were a return address */
    return STEP_TAKEN;
}

ALWAYS_INLINE uintptr_t words_from(uintptr_t address, int words)
{
    return (uintptr_t)((const uint64_t *)address + words);
}

static enum step step(struct cursor *cursor, struct rule rule)
{
    if (rule.shape == RULE_SIGNAL ||
        (rule.shape == RULE_OUTERMOST && machine_returns_from_signal(cursor->pc)))
        return step_over_signal(cursor);
    if (rule.shape == RULE_OUTERMOST)
        return STEP_AT_END;
    bool needs_fp = rule.shape != RULE_SP || rule.fp == RULE_FP_SAVED_AT_FP;
    if (rule.shape == RULE_UNUSUAL || (needs_fp && cursor->fp_is_lost))
        return STEP_UNUSUAL;
    if (needs_fp && !load_fp(cursor))
        return STEP_AT_END;
    uint64_t caller_sp = (rule.shape == RULE_SP ? cursor->sp : cursor->fp) + (uint64_t)rule.offset;
    if (rule.shape == RULE_REALIGNED && !read_slot(cursor, caller_sp, &caller_sp))
        return STEP_AT_END;
    bool is_leaf = rule.return_words == RULE_RETURN_IN_REGISTER;
    cursor->pc_slot = is_leaf ? cursor->link_slot : words_from(caller_sp, rule.return_words);
    cursor->link_slot = 0;
    if (!cursor->pc_slot || (caller_sp == cursor->sp && !is_leaf) ||
        !read_slot(cursor, cursor->pc_slot, &cursor->pc))
        return STEP_AT_END;
    cursor->pc = machine_code_address(cursor->pc);
    if (rule.fp != RULE_FP_UNCHANGED) {
        cursor->fp_is_lost = rule.fp == RULE_FP_LOST;
        cursor->fp_slot =
            words_from(rule.fp == RULE_FP_SAVED ? caller_sp : cursor->fp, rule.fp_words);
    }
    cursor->sp = caller_sp;
    return cursor->pc ? STEP_TAKEN : STEP_AT_END;
}

ALWAYS_INLINE struct rule rule_at(struct lane *lane, uint64_t sp, uint64_t pc)
{
    struct recent_rule *recent = &lane->walk.recent[sp / STACK_ALIGNMENT % WALK_RECENT_RULES];
    if (LIKELY(recent->pc == pc))
        return recent->rule;
    struct rule rule = modules_rule(lane, pc - 1);
    /* Code without a rule may be replaced unnoticed. */
    if (rule.shape != RULE_OUTERMOST)
        *recent = (struct recent_rule){pc, rule};
    return rule;
}

/*
 * What step does, for as long as frames have a fixed size and lie on the thread's own stack, which
 * nearly all do. Gives the rule of the first frame that it leaves to step.
 */
static struct rule step_over_plain_frames(struct lane *lane, struct cursor *cursor)
{
    struct walk *walk = cursor->walk;
    const uint64_t *frame = cursor->frame;
    uint64_t pc = cursor->pc, sp = cursor->sp, fp_slot = cursor->fp_slot;
    uint64_t high = walk_is_on_own_stack(walk, frame) && !cursor->fp_is_lost &&
                            walk_is_on_own_stack(walk, (void *)sp)
                        ? walk->own_high
                        : 0;
    size_t depth = walk->depth, slots = walk->slot_count;
    struct rule rule;
    for (;; slots++) {
        walk->pcs[depth++] = pc;
        rule = rule_at(lane, sp, pc);
        const uint64_t *slot = (const uint64_t *)(sp + (uint64_t)rule.offset) + rule.return_words;
        if (rule.shape != RULE_SP || rule.fp > RULE_FP_SAVED ||
            rule.return_words == RULE_RETURN_IN_REGISTER || (uintptr_t)slot < sp ||
            (uintptr_t)slot >= high || (uintptr_t)slot % sizeof *slot || depth == WIRE_MAX_FRAMES ||
            slots == WALK_MOST_SLOTS || !*slot)
            break;
        walk->offsets[slots] = (int32_t)(slot - frame);
        pc = machine_code_address(walk->values[slots] = *slot);
        sp += (uint64_t)rule.offset;
        fp_slot = rule.fp == RULE_FP_SAVED ? words_from(sp, rule.fp_words) : fp_slot;
    }
    cursor->pc = pc;
    cursor->sp = sp;
    cursor->fp_slot = fp_slot;
    cursor->link_slot = slots == walk->slot_count ? cursor->link_slot : 0;
    cursor->just_changed_page &= slots == walk->slot_count;
    walk->depth = depth;
    walk->slot_count = slots;
    return rule;
}

/* On aarch64 the caller's stack pointer lies anywhere above the frame, so we walk out to it. */
static enum step step_to_caller(struct lane *lane, struct cursor *cursor)
{
#ifdef __aarch64__
    /* To clobber the link register makes sure that it has been saved by now. */
    __asm__ volatile("adr %0, .; mov %1, sp; mov %2, x29"
                     : "=&r"(cursor->pc), "=&r"(cursor->sp), "=r"(cursor->fp)
                     :
                     : "x30");
    cursor->pc++; /* as if it were a return address */
    while (cursor->pc_slot != (uintptr_t)(cursor->frame + 1))
        if (cursor->sp > (uintptr_t)cursor->frame ||
            step(cursor, modules_rule(lane, cursor->pc - 1)) != STEP_TAKEN)
            return STEP_UNUSUAL;
    lane->walk.slot_count = 0;
    cursor->just_changed_page = false;
#else
    (void)lane;
    cursor->pc = cursor->frame[1];
    cursor->sp = (uintptr_t)(cursor->frame + 2);
    cursor->fp_slot = (uintptr_t)cursor->frame;
#endif
    return STEP_TAKEN;
}

static void walk_by_rules(struct lane *lane, const uint64_t *frame)
{
    struct walk *walk = &lane->walk;
    struct cursor cursor = {.walk = walk, .frame = frame};
    enum step result = step_to_caller(lane, &cursor);
    while (result == STEP_TAKEN && walk->depth < WIRE_MAX_FRAMES) {
        struct rule rule = step_over_plain_frames(lane, &cursor);
        result = walk->depth < WIRE_MAX_FRAMES ? step(&cursor, rule) : STEP_AT_END;
    }
    /* The last word may lie beyond a fiber's stack, in a page that could be unmapped later. */
    if (cursor.just_changed_page)
        walk->is_repeatable = false;
    /* The general unwinder checks nothing, so it gets only stacks that are known to end well. */
    if (result == STEP_UNUSUAL && walk_is_on_own_stack(walk, (void *)cursor.sp))
        walk_generally(lane);
}

static void begin(struct walk *walk, const uint64_t *frame)
{
    walk->depth = walk->slot_count = 0;
    walk->is_repeatable = true;
    walk->probed_page = page_of((uintptr_t)frame);
    if (!walk_is_on_own_stack(walk, frame))
        explore_own_stack(walk, (uintptr_t)frame);
}

__attribute__((noinline)) size_t walk_count_sound_frames(struct lane *lane)
{
    const uint64_t *frame = __builtin_frame_address(0);
    struct walk *walk = &lane->walk;
    begin(walk, frame);
    walk_by_rules(lane, frame);
    return walk->depth - (walk->depth && !image_at((void *)(walk->pcs[walk->depth - 1] - 1)));
}

void walk_stack(struct lane *lane, const uint64_t *frame)
{
    struct walk *walk = &lane->walk;
    int saved_errno = errno;
    begin(walk, frame);
    if (arena.settings.caller_only) {
        walk->pcs[walk->depth++] = machine_code_address(frame[1]);
        modules_rule(lane, walk->pcs[0] - 1);
    } else {
        walk_by_rules(lane, frame);
    }
    errno = saved_errno;
}
