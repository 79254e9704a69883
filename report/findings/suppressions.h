/* The policy's suppressions, as they meet findings. */
#ifndef REPORT_SUPPRESSIONS_H
#define REPORT_SUPPRESSIONS_H

#include "config/policy/policy.h"
#include "findings/finding.h"

/*
 * The suppression that covers a finding, or NULL. Ask before merging, for each stack, and again
 * once the finding is signed, for signatures and for bounds on its totals.
 */
const struct suppression *suppression_of(const struct finding *finding);

/* The suppressions that are unused or have expired. Ask only after every finder has run. */
void suppressions_show_idle(const struct policy *policy, struct viz_node *document);

/* Those of the policy, and the LeakSanitizer rules that the process brought. */
const GPtrArray *suppressions_for(struct context *context, uint32_t process);

#endif
