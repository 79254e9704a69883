/* Opens the process for the inquiries into its lost blocks. */
#include "libraries/libraries.h"

void libraries_store_evidence(struct process *process, pid_t tid, const struct reach *reach,
                              int64_t scan)
{
    if (!reach->lost_count)
        return;
    g_autoptr(GArray) lost_stacks = reach_lost_stacks(reach);
    struct inquiry inquiry = {process, reach->graph, reach->root, lost_stacks, .scan = scan};
    inquiry_keep_frees(&inquiry);
    memory_open(&inquiry.memory, tid);
    inquiry_store_hidden(&inquiry);
    if (areas_list(&inquiry.areas, tid, false))
        inquiry_store_calls(&inquiry);
    areas_clear(&inquiry.areas);
    memory_close(&inquiry.memory);
}
