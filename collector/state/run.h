/* What all the processes of one run share. */
#ifndef COLLECTOR_RUN_H
#define COLLECTOR_RUN_H

#include "base/clock.h"
#include "state/stacks.h"

#include <collector.h>
#include <stored.h>

struct run {
    struct collector_options options; /* with the defaults filled in */
    struct record *record;
    struct symbols *symbols;
    struct stacks *stacks;
    struct probes *probes;
    /* The program's own. Each member has a bit for each wire_allocator. */
    struct {
        uint32_t were_called, have_one_size;
        uint32_t may_hide_frees; /* no debug information says that none was inlined */
    } allocators;
    struct own_operators *own_operators;
    GQueue scan_requests; /* see processes/scan_requests.h */
    struct scan *scan;    /* the one whose passes are running, or NULL */
    struct {
        unsigned left;
        const char *failure;
        int64_t explanations; /* how many the explainer had been given when the latest ended */
    } ordered;                /* the scans that a user is waiting for */
    struct explainer *explainer;
    struct {
        int64_t at_marks_ns, at_growth_ns, at_ends_ns;
        uint32_t ends;
    } spent;                    /* see processes/allowance.h */
    int64_t measured_processes; /* they share the time for measuring resident sizes */
    GStringChunk *texts;
    GHashTable *remarks;
    GHashTable *rule_files; /* the texts of those that were read */
    pid_t pid;              /* of the program that was started */
    uint64_t events;
    struct thinning *thinning;
    struct clock clock;
    /* The last id given out in each table. */
    struct {
        uint32_t process, snapshot, site, pool, misuse, fragmentation;
        uint32_t object_site, holder_place, balance, asset, residency;
        int64_t object, scan;
    } last;
};

struct run *run_new(struct record *record, const struct collector_options *options,
                    const char *command);
void run_free(struct run *run);

/* Makes what was stored visible to readers. False if the record can no longer be written. */
bool run_commit(struct run *run, bool finished);
void run_commit_soon(struct run *run);

/* A copy that lasts as long as the run; equal texts give equal pointers. NULL gives NULL. */
const char *run_text(struct run *run, const char *text);

/* Say what was not seen, or what is worth knowing. `process` may be 0. Repeats are dropped. */
void run_gap(struct run *run, uint32_t process, const char *format, ...) G_GNUC_PRINTF(3, 4);
void run_note(struct run *run, uint32_t process, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
