/* Replaces a lane's mappings with larger ones, while the program may fork or take a signal. */
#include "recorder/growth.h"

#include "recorder/room.h"
#include "recorder/send.h"
#include "wire/scan.h"

#include <signal.h>

/* Not the one by which a sandbox handles system calls. */
static const uint64_t NEARLY_ALL_SIGNALS = ~(UINT64_C(1) << (SIGSYS - 1));

/* A handler that forked or jumped away would find the lane half changed. */
static uint64_t set_blocked_signals(uint64_t blocked)
{
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, &before, sizeof blocked);
    return before;
}

/* A child that another thread forks meanwhile unmaps what the sizes say, so they are set last. */
void growth_set_ring(struct lane *lane, struct wire_ring *ring, size_t bytes)
{
    /* The last word is for the padding that skips the rest of the lap. */
    uint64_t words = (bytes - sizeof *ring) / sizeof(uint64_t) - 1;
    lane->ring_mapped = 0;
    lane->ring = ring;
    lane->lap_words = words < lane->position_mask + 1 ? words : lane->position_mask + 1;
    lane->ring_mapped = ring ? bytes : 0;
}

bool growth_widen_ring(struct lane *lane)
{
    size_t old_bytes = lane->ring_mapped, span = wire_ring_span(&arena.settings);
    size_t bytes = old_bytes * ROOM_GROWTH < span ? old_bytes * ROOM_GROWTH : span;
    if (!old_bytes || bytes == old_bytes || !room_grant(bytes - old_bytes))
        return false;
    int saved_errno = errno;
    uint64_t blocked = set_blocked_signals(NEARLY_ALL_SIGNALS);
    /* A handler may have forked just now, and the child must not get its parent's ring. */
    struct wire_ring *old = lane->ring;
    struct wire_ring *ring =
        lane->ring_mapped ? arena_map_more(old, lane->ring_index, bytes) : NULL;
    if (ring) {
        growth_set_ring(lane, ring, bytes);
        system_unmap(old, old_bytes);
    }
    set_blocked_signals(blocked);
    errno = saved_errno;
    return ring;
}

static void replace_memo(struct lane *lane, void *memory, size_t bytes)
{
    void *old = lane->memo.words;
    size_t old_bytes = lane->memo_mapped;
    lane->memo_mapped = 0;
    memo_place(&lane->memo, memory, bytes);
    lane->memo_mapped = bytes;
    if (old_bytes)
        system_unmap(old, old_bytes);
}

void growth_renew_memo(struct lane *lane)
{
    size_t old_bytes = lane->memo_mapped;
    size_t bytes = (old_bytes ?: sizeof lane->first_memo) * ROOM_GROWTH;
    int saved_errno = errno;
    void *memory =
        bytes <= MEMO_MOST_BYTES && room_grant(bytes - old_bytes) ? room_map(bytes) : NULL;
    if (memory) {
        lane_note_memory(lane, (uintptr_t)lane->memo.words, old_bytes, WIRE_USED_BY_NOBODY);
        uint64_t blocked = set_blocked_signals(NEARLY_ALL_SIGNALS);
        replace_memo(lane, memory, bytes);
        set_blocked_signals(blocked);
        lane_note_memory(lane, (uintptr_t)memory, bytes, WIRE_USED_BY_RECORDER);
    } else {
        memo_clear(&lane->memo);
    }
    errno = saved_errno;
}
