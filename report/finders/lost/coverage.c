/* The collector leaves a gap for each process that it should have scanned and did not. */
#include "finders/lost/coverage.h"

#include "finders/lost/coverage.sql.h"

void coverage_say(struct context *context, struct findings *findings)
{
    enum { SCANS, IS_FINISHED, FIRST_GAP };
    struct query *row = record_query(context->record, SQL_coverage, "");
    if (!query_next(row))
        return;
    if (!query_int(row, SCANS)) {
        const char *why = context->heap_sample_bytes ? "the heap was sampled" : "the scan was off";
        findings_note(findings, "Lost blocks were not looked for, since %s.", why);
        findings_unchecked(findings, KIND_LOST, "%s", why);
    } else if (!query_is_null(row, FIRST_GAP)) {
        findings_unchecked(findings, KIND_LOST, "%s", query_text(row, FIRST_GAP));
    } else if (!query_int(row, IS_FINISHED)) {
        findings_unchecked(findings, KIND_LOST, "the record does not reach the end of the run");
    } else {
        findings_checked(findings, KIND_LOST);
    }
}
