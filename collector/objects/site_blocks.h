/* Which stack allocated the memory of a site's objects, so that a leak is not reported twice. */
#ifndef COLLECTOR_SITE_BLOCKS_H
#define COLLECTOR_SITE_BLOCKS_H

#include "objects/model.h"

/* At the end of the process. */
void site_blocks_find(struct objects *objects);

#endif
