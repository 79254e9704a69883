/* The kernel's totals are exact and cheap. The page map only says how to divide them. */
#include "resident/resident.h"

#include "base/proc.h"
#include "blocks/blocks.h"
#include "resident/pages.h"
#include "resident/survivors.h"
#include "resident/zones.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

enum {
    REST_PER_COST = 50,
    SAVED_REST_NS = 1000000000, /* lets a short run be measured often */
    YOUNG_FORK_NS = 100000000,  /* most forked children only exec */

    LEAST_CHANGE_BYTES = 64 << 10,
    CHANGE_SHARE = 256,
    LEAST_NEWS_BYTES = 1 << 20,

    LEAST_WASTE_BYTES = 16 << 20,
    STEADY_WASTE_NS = 250000000,
    STEADY_SHARE = 8,
};

struct resident *resident_new(struct process *process)
{
    struct resident *resident = g_new(struct resident, 1);
    *resident = (struct resident){
        .process = process, .started_ns = process->time_ns, .rests_until_ns = INT64_MIN};
    process->run->measured_processes++;
    return resident;
}

void resident_free(struct resident *resident)
{
    resident->process->run->measured_processes--;
    g_free(resident);
}

static int64_t status_bytes(const char *status, const char *name)
{
    const char *line = status ? strstr(status, name) : NULL;
    return line ? strtoll(line + strlen(name), NULL, 10) << 10 : 0;
}

static bool read_totals(pid_t tid, struct resident_totals *totals)
{
    g_autofree char *status = thread_file(tid, "status");
    *totals = (struct resident_totals){
        status_bytes(status, "\nRssAnon:"), status_bytes(status, "\nRssFile:"),
        status_bytes(status, "\nRssShmem:"), status_bytes(status, "\nVmHWM:")};
    return totals->peak > 0;
}

/* The main thread may have ended before the others. Gives the thread that told, or 0. */
static pid_t read_totals_of_any(pid_t pid, struct resident_totals *totals)
{
    if (read_totals(pid, totals))
        return pid;
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
    for (const char *name; threads && (name = g_dir_read_name(threads));) {
        pid_t tid = (pid_t)strtol(name, NULL, 10);
        if (read_totals(tid, totals))
            return tid;
    }
    return 0;
}

static int64_t live_bytes(const struct resident *resident)
{
    return MAX(resident->process->blocks->sites.usage[SPACE_HEAP].live.bytes, 0);
}

static double distance(int64_t a, int64_t b)
{
    return fabs((double)a - (double)b);
}

static bool has_changed(const struct resident *resident, struct resident_totals now)
{
    struct resident_totals then = resident->totals;
    double change = distance(now.anonymous, then.anonymous) + distance(now.files, then.files) +
                    distance(now.shared, then.shared) + distance(now.peak, then.peak) +
                    distance(live_bytes(resident), resident->live_bytes);
    return change >= (double)MAX(LEAST_CHANGE_BYTES, now.anonymous / CHANGE_SHARE);
}

/*
 * What the counts miss or exceed of the total goes to the zones by how unsure each is. So a single
 * large zone is exact, even if it is sampled. Too much may also be the zero page.
 */
static void fit_to_total(const struct page_count *counts, int64_t total, int64_t *bytes)
{
    double missing = (double)total, doubts[PRIVATE_ZONES], all_doubts = 0;
    for (int zone = 0; zone < PRIVATE_ZONES; zone++)
        missing -= counts[zone].own + counts[zone].borrowed;
    for (int zone = 0; zone < PRIVATE_ZONES; zone++) {
        double borrowed = missing < 0 ? counts[zone].borrowed : 0;
        all_doubts += doubts[zone] = counts[zone].variance + borrowed * borrowed;
    }
    for (int zone = 0; zone < ZONE_REST; zone++) {
        double share = all_doubts > 0 ? doubts[zone] / all_doubts : 0;
        double fitted = counts[zone].own + counts[zone].borrowed + missing * share;
        total -= bytes[zone] = llround(CLAMP(fitted, 0, (double)total));
    }
    bytes[ZONE_REST] = total;
}

/* An allocator of the program's own may share its memory with functions that are not hooked. */
static bool knows_all_blocks(const struct process *process)
{
    return process->scan_notes->knows_inherited && !process->misses_heap && !process->damaged &&
           !process->blocks->heap.carving;
}

static void divide(struct resident *resident, const struct zones *zones, int page_map)
{
    const struct process *process = resident->process;
    struct page_count counts[ZONES];
    for (enum zone zone = 0; zone < ZONES; zone++)
        counts[zone] =
            pages_count(page_map, zones->spans[zone],
                        zone == ZONE_STACKS || zone == ZONE_RECORDER || zone == ZONE_RINGS);
    struct resident_totals totals = resident->totals;
    int64_t bytes[PRIVATE_ZONES], *parts = resident->parts;
    fit_to_total(counts, totals.anonymous, bytes);
    int64_t rings = MIN(llround(counts[ZONE_RINGS].of_file), totals.shared);
    int64_t shared = MIN(llround(counts[ZONE_SHARED].of_file), totals.shared - rings);
    /* Small blocks lie close together, so their pages are taken to be in memory. */
    double small = (double)resident->live_bytes - (double)zones->large_bytes +
                   (double)process->scan_notes->small_inherited_bytes;
    int64_t used = llround(CLAMP(small, 0, (double)bytes[ZONE_HEAP]));
    parts[RESIDENT_HEAP] = bytes[ZONE_LARGE_BLOCKS] + used;
    parts[RESIDENT_FREE] = knows_all_blocks(process) ? bytes[ZONE_HEAP] - used : 0;
    parts[RESIDENT_MAPPINGS] = bytes[ZONE_MAPPINGS] + shared;
    parts[RESIDENT_STACKS] = bytes[ZONE_STACKS];
    parts[RESIDENT_FILES] = totals.files + totals.shared - rings - shared;
    parts[RESIDENT_REST] = bytes[ZONE_REST] + bytes[ZONE_HEAP] - used - parts[RESIDENT_FREE];
    resident->recorder = bytes[ZONE_RECORDER] + rings;
    resident->peak = MAX(resident->peak, totals.peak - resident->recorder);
    resident->is_known = true;
}

/* The time that free space must have stayed rises with the process's age, so searches are few. */
static bool is_waste_due(struct resident *resident, bool is_end)
{
    const struct process *process = resident->process;
    int64_t now = process->run->clock.now_ns, unused = resident->parts[RESIDENT_FREE];
    if (unused < MAX(LEAST_WASTE_BYTES, resident->parts[RESIDENT_HEAP]) ||
        process->run->options.heap_sample_bytes || resident->waste.has_seen_end) {
        resident->waste.since_ns = resident->waste.examined_bytes = 0;
        return false;
    }
    if (!resident->waste.since_ns || distance(resident->live_bytes, resident->waste.live_bytes) >
                                         (double)unused / STEADY_SHARE) {
        resident->waste.since_ns = now;
        resident->waste.live_bytes = resident->live_bytes;
    }
    int64_t steady_ns = MAX(STEADY_WASTE_NS, (now - resident->started_ns) / STEADY_SHARE);
    return is_end || (now - resident->waste.since_ns >= steady_ns &&
                      unused >= resident->waste.examined_bytes / 2 * 3);
}

/* A process that ends or execs meanwhile would seem to have no pages. */
static bool is_still_there(pid_t tid, int page_map)
{
    uint64_t entry;
    struct resident_totals totals;
    return page_map < 0 ? read_totals(tid, &totals) : pread(page_map, &entry, sizeof entry, 0) > 0;
}

static void look(struct resident *resident, pid_t tid, struct resident_totals totals, bool is_end)
{
    bool is_new = !resident->is_known || has_changed(resident, totals);
    if (!is_new && !is_waste_due(resident, is_end))
        return;
    g_autofree char *path = thread_path(tid, "pagemap");
    int page_map = open(path, O_RDONLY | O_CLOEXEC);
    struct zones zones;
    zones_find(&zones, resident->process, tid);
    struct resident measured = *resident;
    measured.totals = totals;
    measured.live_bytes = live_bytes(resident);
    divide(&measured, &zones, page_map);
    if (is_still_there(tid, page_map)) {
        *resident = measured;
        if (is_waste_due(resident, is_end)) {
            resident->waste.examined_bytes = resident->parts[RESIDENT_FREE];
            survivors_store(resident, zones.allocator, page_map, is_end);
        }
    }
    zones_clear(&zones);
    if (page_map >= 0)
        close(page_map);
}

static bool measure(struct resident *resident, pid_t waiting, bool is_end)
{
    struct resident before = *resident;
    struct resident_totals totals;
    pid_t tid = read_totals_of_any(waiting ?: resident->process->identity->pid, &totals);
    if (tid)
        look(resident, tid, totals, is_end);
    double change = 0;
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++)
        change += distance(resident->parts[part], before.parts[part]);
    return change >= LEAST_NEWS_BYTES;
}

/* Time in which the collector was not running would count against it. */
static int64_t own_time_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * (int64_t)1000000000 + time.tv_nsec;
}

bool resident_measure(struct resident *resident)
{
    const struct process *process = resident->process;
    int64_t now = process->run->clock.now_ns;
    if (now < resident->rests_until_ns || process->ending != ENDING_RUNNING ||
        process->identity->has_ended ||
        (process->forked && now - resident->started_ns < YOUNG_FORK_NS))
        return false;
    int64_t began = own_time_ns();
    bool has_news = measure(resident, 0, false);
    /* A search for survivors is rare, and must not leave a long hole in the timeline. */
    int64_t cost = MIN(own_time_ns() - began, SAVED_REST_NS / REST_PER_COST * 2);
    resident->rests_until_ns = MAX(resident->rests_until_ns, now - SAVED_REST_NS) +
                               cost * REST_PER_COST * process->run->measured_processes;
    return has_news;
}

bool resident_measure_at_end(struct resident *resident, pid_t waiting)
{
    bool has_news = measure(resident, waiting, true);
    resident->waste.has_seen_end = resident->process->ending != ENDING_EXEC;
    return has_news;
}
