/* docs/why.md states these limits. */
#include "processes/allowance.h"

#include "blocks/blocks.h"
#include "owners/explainer.h"

enum {
    /* What a snapshot costs the collector; see `make bench ONLY=owners`. */
    FIXED_NS = 4000000,
    NS_FOR_EACH_BLOCK = 1000,
    BYTES_IN_A_NS = 2,
    NS_FOR_EACH_OLDER_BYTE = 8, /* how many blocks those make is not known beforehand */

    SHARE_OF_RUN = 50, /* one part in so many, for each of the three */
    GRANT_AT_MARKS_NS = 400000000,
    GRANT_AT_GROWTH_NS = 50000000,
    GRANT_AT_ENDS_NS = 2000000000,
    FREE_ENDS = 16, /* a test run may have thousands of processes */

    LEAST_GROWTH_BYTES = 256 << 10,
};

static uint64_t heap_bytes(const struct process *process)
{
    return process->blocks->sites.usage[SPACE_HEAP].live.bytes;
}

static bool has_grown(const struct process *process)
{
    uint64_t before = process->scan_notes->explained_bytes;
    return heap_bytes(process) >= before + MAX(before / 4, LEAST_GROWTH_BYTES);
}

static bool spend(const struct process *process, int64_t *spent_ns, int64_t grant_ns)
{
    int64_t cost_ns = FIXED_NS + (int64_t)process->blocks->heap.table.live * NS_FOR_EACH_BLOCK +
                      (int64_t)(heap_bytes(process) / BYTES_IN_A_NS) +
                      (int64_t)process->scan_notes->older_bytes * NS_FOR_EACH_OLDER_BYTE;
    bool is_affordable =
        *spent_ns + cost_ns <= grant_ns + process->run->clock.now_ns / SHARE_OF_RUN;
    *spent_ns += is_affordable ? cost_ns : 0;
    return is_affordable;
}

static bool is_due(const struct process *process, enum heap_moment moment, bool has_losses)
{
    struct run *run = process->run;
    if (moment == MOMENT_MARK && run->options.scan == COLLECTOR_SCAN_MARKS)
        return true;
    if (moment == MOMENT_MARK)
        return spend(process, &run->spent.at_marks_ns, GRANT_AT_MARKS_NS);
    if (moment == MOMENT_GROWTH)
        return has_grown(process) && spend(process, &run->spent.at_growth_ns, GRANT_AT_GROWTH_NS);
    /* Teardown only takes away, so a second snapshot has news only about what is lost. */
    if (process->scan_notes->is_explained_at_exit)
        return has_losses && spend(process, &run->spent.at_ends_ns, GRANT_AT_ENDS_NS);
    return run->spent.ends++ < FREE_ENDS ||
           spend(process, &run->spent.at_ends_ns, GRANT_AT_ENDS_NS);
}

bool allowance_take(struct process *process, enum heap_moment moment, bool has_losses)
{
    if (!process->blocks->heap.table.live || !explainer_is_for(process->run->explainer, process) ||
        !is_due(process, moment, has_losses))
        return false;
    process->scan_notes->explained_bytes = heap_bytes(process);
    process->scan_notes->is_explained_at_exit |= moment == MOMENT_EXIT;
    return true;
}
