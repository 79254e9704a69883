/* Hands lanes to threads and takes them back from ended ones, without a lock. */
#include "recorder/lane.h"

#include "recorder/growth.h"
#include "recorder/room.h"
#include "recorder/send.h"
#include "wire/scan.h"

#include <errno.h>
#include <signal.h>

enum { OWNERS_TO_CHECK = 32, UNKNOWN_THREAD = -1 };

#define STALE_GENERATION UINT64_MAX

THREAD_LOCAL struct lane *own_lane;
struct solo solo;
struct lane *_Atomic newest_lane;

static THREAD_LOCAL uint32_t refused_in; /* a value of session.joins */
static struct lane *_Atomic next_to_check;

static bool claim_ring(struct lane *lane, pid_t thread)
{
    lane->head = lane->room_until = lane->last_stamp = lane->stamps_since_claim = 0;
    lane->position_mask = arena.settings.ring_bytes / sizeof(uint64_t) - 1;
    growth_set_ring(lane, arena_claim_ring(session.process, &lane->ring_index), WIRE_PAGE_BYTES);
    lane->generation = STALE_GENERATION;
    lane->thread = thread;
    return lane->ring;
}

static struct lane *create(pid_t thread)
{
    struct lane *lane = room_map(sizeof *lane);
    if (!lane)
        return NULL;
    /* A huge page would cost 2 MiB for each thread that allocates once. */
    syscall(SYS_madvise, lane, sizeof *lane, MADV_NOHUGEPAGE);
    memo_place(&lane->memo, lane->first_memo, sizeof lane->first_memo);
    if (!claim_ring(lane, thread)) {
        system_unmap(lane, sizeof *lane);
        return NULL;
    }
    lane->next = newest_lane;
    while (!atomic_compare_exchange_weak(&newest_lane, &lane->next, lane)) {
    }
    return lane;
}

static bool take_if_abandoned(struct lane *lane, pid_t thread)
{
    pid_t owner = lane->thread;
    if (syscall(SYS_tgkill, session.pid, owner, 0) == 0 || errno != ESRCH ||
        !atomic_compare_exchange_strong(&lane->thread, &owner, thread))
        return false;
    if (lane->busy)
        lane->generation = STALE_GENERATION;
    lane->busy = NULL;
    lane->nested = NULL;
    walk_forget_thread(&lane->walk);
    return true;
}

/* Threads allocate even after their last destructor, so only the kernel knows that one is done. */
static struct lane *recycle(pid_t thread)
{
    struct lane *first = next_to_check ?: newest_lane, *lane = first;
    for (int checked = 0; lane && checked < OWNERS_TO_CHECK; checked++) {
        next_to_check = lane->next;
        if (take_if_abandoned(lane, thread))
            return lane;
        lane = lane->next ?: newest_lane;
        if (lane == first)
            break;
    }
    return NULL;
}

/* A vfork child leaves its lane to the thread that waits for it, whose id is in its clock's. */
static pid_t owning_thread(void)
{
    enum { CLOCK_TYPE_BITS = 3 };
    clockid_t clock;
    if (getpid() != session.pid && pthread_getcpuclockid(pthread_self(), &clock) == 0)
        return ~clock >> CLOCK_TYPE_BITS;
    return gettid();
}

/* `kept` is the thread's lane from an earlier attachment, or NULL. */
static struct lane *obtain(struct lane *kept)
{
    if (refused_in == session.joins)
        return NULL;
    pid_t thread = owning_thread();
    struct lane *lane = kept ?: recycle(thread) ?: create(thread);
    if (lane && (lane->ring || claim_ring(lane, thread)))
        return lane;
    refused_in = session.joins;
    arena_report_miss(WIRE_MISS_NO_RING);
    return NULL;
}

struct lane *lane_open(void)
{
    struct lane *lane = obtain(own_lane);
    own_lane = lane ?: own_lane;
    return lane;
}

void lane_note_memory(struct lane *lane, uintptr_t start, size_t bytes, enum wire_memory_user user)
{
    lane_send(lane, WIRE_MEMORY_USER, 0, &(struct wire_call){.argument = {start, bytes, user}});
}

void lane_name_thread(struct lane *lane)
{
    lane_send(lane, WIRE_THREAD, 0, &(struct wire_call){.argument = {(uint64_t)lane->thread}});
    lane_note_memory(lane, (uintptr_t)lane, sizeof *lane, WIRE_USED_BY_RECORDER);
    if (lane->memo_mapped)
        lane_note_memory(lane, (uintptr_t)lane->memo.words, lane->memo_mapped,
                         WIRE_USED_BY_RECORDER);
}

/* A signal handler can leave a hook for good by longjmp. The stack then shows that it is gone. */
static bool was_jumped_out_of(const struct lane *lane, const void *frame)
{
    stack_t alternate;
    return frame >= lane->busy && walk_is_on_own_stack(&lane->walk, frame) &&
           walk_is_on_own_stack(&lane->walk, lane->busy) &&
           syscall(SYS_sigaltstack, NULL, &alternate) == 0 && !(alternate.ss_flags & SS_ONSTACK);
}

static struct lane *renew(struct lane *lane)
{
    if (!obtain(lane)) {
        lane_leave(lane);
        return NULL;
    }
    lane_name_thread(lane);
    return lane;
}

static struct lane *find_free_lane(const void *frame)
{
    struct lane **link = &own_lane;
    for (; *link; link = &(*link)->nested) {
        struct lane *lane = *link;
        if (lane->busy && lane->ring && was_jumped_out_of(lane, frame)) {
            lane->generation = STALE_GENERATION;
            lane->head = atomic_load_explicit(&lane->ring->head, memory_order_relaxed);
        } else if (lane->busy) {
            continue;
        }
        lane->busy = frame;
        return lane->ring ? lane : renew(lane);
    }
    struct lane *lane = obtain(NULL);
    if (lane) {
        lane->busy = frame;
        atomic_signal_fence(memory_order_seq_cst);
        *link = lane;
        lane_name_thread(lane);
    }
    return lane;
}

struct lane *lane_enter_slowly(const void *frame)
{
    if (!session_ready())
        return NULL;
    int saved_errno = errno;
    struct lane *lane = find_free_lane(frame);
    atomic_signal_fence(memory_order_seq_cst);
    uint64_t generation = *session.generation;
    if (lane && lane->generation != generation) {
        memo_clear(&lane->memo);
        walk_forget_code(&lane->walk);
        lane->generation = generation ?: STALE_GENERATION;
    }
    errno = saved_errno;
    return lane;
}

void lanes_disown(void)
{
    pid_t forking_thread = own_lane ? own_lane->thread : 0;
    for (struct lane *lane = newest_lane, *older; lane; lane = older) {
        older = lane->next;
        if (lane->busy && lane->thread == forking_thread) {
            /* A signal handler forked. The hook under it will resume, and must write nowhere. */
            system_map(lane->ring, lane->ring_mapped, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                       0);
            lane->ring->tail = lane->head;
            lane->ring_mapped = 0; /* to widen it would bring back the parent's */
        } else {
            system_unmap(lane->ring, lane->ring_mapped);
            if (lane->memo_mapped)
                system_unmap(lane->memo.words, lane->memo_mapped);
            system_unmap(lane, sizeof *lane);
        }
    }
    newest_lane = next_to_check = own_lane = NULL;
    own_room.grown = 0;
    solo.lane = NULL;
}

void lanes_drop_rings(void)
{
    for (struct lane *lane = newest_lane; lane; lane = lane->next) {
        if (lane->ring)
            system_unmap(lane->ring, lane->ring_mapped);
        lane->ring = NULL;
        lane->ring_mapped = 0;
        lane->busy = NULL;
        /* After a fork, one of these ids is out of date although its thread is still there. */
        if (getpid() != session.pid)
            lane->thread = UNKNOWN_THREAD;
    }
    solo.lane = NULL;
}
