/* Finds the pages that a process may have written to, without touching the others. */
#include "capture/memory.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PAGES_AT_ONCE = 4096,
    MOST_BLIND_BYTES = 16 << 20, /* reading a hole of shared memory makes the kernel fill it */
};

#define PAGE_IS_PRESENT (UINT64_C(1) << 63)
#define PAGE_IS_SWAPPED (UINT64_C(1) << 62)
#define PAGE_IS_FILE_OR_SHARED (UINT64_C(1) << 61)

/* A private page that is still its file's holds no address of this run. */
static bool may_be_written(uint64_t entry, const struct area *area)
{
    return entry & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED) &&
           (!area || area->shared || !(entry & PAGE_IS_FILE_OR_SHARED));
}

static void add_mapped_pages(struct memory *memory, struct wire_span span, const struct area *area,
                             GArray *written)
{
    uint64_t page = (uint64_t)getpagesize(), entries[PAGES_AT_ONCE];
    for (uint64_t first = span.start / page; first * page < span.end; first += PAGES_AT_ONCE) {
        size_t count = MIN((span.end - 1) / page + 1 - first, PAGES_AT_ONCE);
        ssize_t bytes = (ssize_t)(count * sizeof *entries);
        if (pread(memory_file(memory, &memory->pagemap, "pagemap"), entries, (size_t)bytes,
                  (off_t)(first * sizeof *entries)) != bytes)
            for (size_t i = 0; i < count; i++)
                entries[i] = !area || area->readable ? PAGE_IS_PRESENT : 0;
        for (size_t from = 0, to = 0; from < count; from = ++to) {
            while (to < count && may_be_written(entries[to], area))
                to++;
            struct wire_span run = {(first + from) * page, (first + to) * page};
            spans_add(written, span_overlap(run, span));
        }
    }
}

static void page_in(struct memory *memory, struct wire_span rest, GArray *written)
{
    for (struct wire_span absent; spans_next_gap(written, &rest, &absent);) {
        memory->paged_in_bytes += absent.end - absent.start;
        if (memory->paged_in_bytes <= MEMORY_MOST_PAGED_IN_BYTES)
            spans_add(written, absent);
    }
}

static bool is_small(const struct area *area)
{
    return area->span.end - area->span.start <= MOST_BLIND_BYTES;
}

static int open_if_same(const char *path, const struct area *area)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_ino == area->inode
               ? open(path, O_RDONLY | O_CLOEXEC)
               : -1;
}

/* Only root may use map_files, and a deleted file is found only if the process has it open. */
static int open_file_of(pid_t tid, const struct area *area)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid,
                                            area->span.start, area->span.end);
    int file = open_if_same(link, area);
    if (file < 0)
        file = open_if_same(area->name, area);
    if (file >= 0 || is_small(area))
        return file;
    g_auto(GStrv) numbers = thread_descriptors(tid, area->name);
    for (char **number = numbers; *number && file < 0; number++) {
        g_autofree char *path = g_strdup_printf("/proc/%d/fd/%s", tid, *number);
        file = open_if_same(path, area);
    }
    return file;
}

/* The page map forgets a shared page that was paged out, but its file knows where it has data. */
static void add_stored_pages(struct memory *memory, struct wire_span span, const struct area *area,
                             GArray *written)
{
    int file = open_file_of(memory->tid, area);
    if (file < 0) {
        if (is_small(area) || memory->may_fill_holes)
            page_in(memory, span, written);
        for (struct wire_span absent; spans_next_gap(written, &span, &absent);)
            spans_add(memory->blind_spans, absent);
        return;
    }
    uint64_t origin = area->span.start - area->offset; /* the address of the file's first byte */
    for (off_t data, hole = (off_t)(span.start - origin);
         (data = lseek(file, hole, SEEK_DATA)) >= 0 && origin + (uint64_t)data < span.end &&
         (hole = lseek(file, data, SEEK_HOLE)) > data;) {
        struct wire_span stored = {origin + (uint64_t)data, origin + (uint64_t)hole};
        page_in(memory, span_overlap(stored, span), written);
    }
    close(file);
}

GArray *memory_written_spans(struct memory *memory, struct wire_span span, const struct area *area)
{
    GArray *written = spans_new();
    for (unsigned i = spans_first_after(memory->copies, span.start); i < memory->copies->len; i++) {
        struct wire_span copy = g_array_index(memory->copies, struct memory_copy, i).span;
        if (copy.start >= span.end)
            break;
        spans_add(written, span_overlap(copy, span));
    }
    for (struct wire_span live; spans_next_gap(memory->copied_spans, &span, &live);) {
        add_mapped_pages(memory, live, area, written);
        if (area && area->shared)
            add_stored_pages(memory, live, area, written);
    }
    return written;
}
