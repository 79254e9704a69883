/* The collector leaves a gap for each process that it should have scanned and did not. */
#include "finders/lost/coverage.h"

#include "finders/lost/coverage.sql.h"

void coverage_say(struct context *context, struct findings *findings)
{
    const struct coverage_row *row = sql_coverage(context->record);
    if (!row)
        return;
    if (!row->scans) {
        const char *why = context->heap_sample_bytes ? "the heap was sampled" : "the scan was off";
        findings_note(findings, "Lost blocks were not looked for, since %s.", why);
        findings_unchecked(findings, KIND_LOST, "%s", why);
    } else if (row->first_gap) {
        findings_unchecked(findings, KIND_LOST, "%s", row->first_gap);
    } else if (!row->finished) {
        findings_unchecked(findings, KIND_LOST, "the record does not reach the end of the run");
    } else {
        findings_checked(findings, KIND_LOST);
    }
}
