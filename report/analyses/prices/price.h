/* What the assets of a run would cost on a platform, and how the run and the manifest differ. */
#ifndef REPORT_MANIFEST_PRICE_H
#define REPORT_MANIFEST_PRICE_H

#include "analyses/history/history.h"
#include "config/policy/selector.h"

/* Peaks and final figures are those of the worst process; the others are sums. */
struct price {
    int64_t peak_bytes, final_bytes, peak_count, final_count;
    int64_t loaded_bytes; /* of every load */
    int64_t assets;       /* that were selected */
    int64_t unpriced;     /* of these, the ones that count with their recorded size */
    bool is_estimate;     /* the record did not keep every stay, so peaks may be too low */
};

/* A NULL platform gives the recorded sizes. `selector` may be NULL; no tag or pool matches. */
struct price price_run(struct context *context, const char *platform,
                       const struct selector *selector);

/* Adds the section "manifest", which is null without one. `histories` may be NULL. */
void price_show(struct context *context, const GPtrArray *histories, unsigned limit,
                struct viz_node *document);

#endif
