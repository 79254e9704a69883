/* Whose blocks keep the allocator from giving its free space back. */
#ifndef COLLECTOR_SURVIVORS_H
#define COLLECTOR_SURVIVORS_H

#include "resident/resident.h"

/* Writes a row of fragmentation, with its pins. This visits every block and page in `spans`. */
void survivors_store(const struct resident *resident, const GArray *spans, int page_map,
                     bool at_end);

#endif
