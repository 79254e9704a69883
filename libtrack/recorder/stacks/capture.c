/* What happens when the memo does not know a stack. */
#include "recorder/stacks/capture.h"

#include "recorder/growth.h"
#include "recorder/send.h"

uint32_t capture_new_stack(struct lane *lane, const uint64_t *frame, struct memo_key key,
                           size_t matched)
{
    walk_stack(lane, frame);
    uint32_t stack = memo_add(&lane->memo, key, matched, &lane->walk);
    if (!stack)
        growth_renew_memo(lane);
    stack = stack ?: MEMO_SCRATCH_ID;
    lane_send_frames(lane, stack, lane->walk.pcs, lane->walk.depth);
    return stack;
}
