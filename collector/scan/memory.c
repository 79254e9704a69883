/* Reads another process's list of areas, and its memory in bulk. */
#include "scan/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { WORD = sizeof(uint64_t), PAGES_AT_ONCE = 4096, NOT_OPENED = -2 };

enum {
    HUGE_AREA_BYTES = 1 << 30,
    MOST_PAGED_IN_BYTES = 256 << 20,
    MOST_BLIND_BYTES = 16 << 20, /* reading a hole of shared memory makes the kernel fill it */
};

#define PAGE_IS_PRESENT (UINT64_C(1) << 63)
#define PAGE_IS_SWAPPED (UINT64_C(1) << 62)
#define PAGE_IS_FILE_OR_SHARED (UINT64_C(1) << 61)

static int opened(const struct memory *memory, int *file, const char *name)
{
    if (*file == NOT_OPENED) {
        g_autofree char *path = thread_path(memory->tid, name);
        *file = open(path, O_RDONLY | O_CLOEXEC);
    }
    return *file;
}

void memory_open(struct memory *memory, pid_t tid)
{
    *memory = (struct memory){.tid = tid,
                              .areas = g_array_new(FALSE, FALSE, sizeof(struct area)),
                              .file = NOT_OPENED,
                              .pagemap = NOT_OPENED,
                              .window = g_malloc0(MEMORY_WINDOW_BYTES + MEMORY_PADDING_BYTES)};
}

void memory_close(struct memory *memory)
{
    if (memory->file >= 0)
        close(memory->file);
    if (memory->pagemap >= 0)
        close(memory->pagemap);
    g_array_unref(memory->areas);
    g_clear_pointer(&memory->untouched, g_array_unref);
    g_free(memory->listing);
    g_free(memory->window);
}

static char *next_field(char *at)
{
    at += strcspn(at, " ");
    return at + strspn(at, " ");
}

/* "start-end rwxp offset device inode name" */
static struct area parse_area(char *line)
{
    struct area area = {.span.start = strtoull(line, &line, 16)};
    area.span.end = strtoull(line + (*line == '-'), &line, 16);
    char *access = next_field(line), *inode = next_field(next_field(next_field(access)));
    size_t letters = strcspn(access, " ");
    area.readable = memchr(access, 'r', letters) != NULL;
    area.writable = memchr(access, 'w', letters) != NULL;
    area.shared = memchr(access, 's', letters) != NULL;
    area.offset = strtoull(next_field(access), NULL, 16);
    area.inode = strtoull(inode, NULL, 10);
    area.name = next_field(inode);
    area.has_file = area.name[0] == '/';
    return area;
}

bool memory_list_areas(struct memory *memory)
{
    char *rest = memory->listing = thread_file(memory->tid, "maps");
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        struct area area = parse_area(line);
        g_array_append_val(memory->areas, area);
    }
    return memory->areas->len > 0;
}

/* The file is slower, but serves where a sandbox forbids the call, and for protected pages. */
static size_t read_some(struct memory *memory, uint64_t address, void *to, size_t bytes)
{
    ssize_t done = process_vm_readv(memory->tid, &(struct iovec){to, bytes}, 1,
                                    &(struct iovec){(void *)address, bytes}, 1, 0);
    int cause = errno;
    if (done <= 0 && cause != ESRCH && opened(memory, &memory->file, "mem") >= 0)
        done = pread(memory->file, to, bytes, (off_t)address);
    errno = cause;
    return done > 0 ? (size_t)done : 0;
}

bool memory_read(struct memory *memory, uint64_t address, void *to, size_t bytes)
{
    return read_some(memory, address, to, bytes) == bytes;
}

const uint64_t *memory_window(struct memory *memory, struct wire_span span)
{
    uint64_t page = (uint64_t)getpagesize();
    for (uint64_t at = span.start; at < span.end;) {
        char *to = (char *)memory->window + (at - span.start);
        size_t done = read_some(memory, at, to, span.end - at);
        if (!done) {
            done = MIN(page - at % page, span.end - at);
            memset(to, 0, done);
        }
        at += done;
    }
    return memory->window;
}

static void visit_all(struct memory *memory, struct wire_span span, uint64_t limit,
                      word_visitor *visit, void *context)
{
    for (uint64_t at = span.start; at < span.end; at += MEMORY_WINDOW_BYTES) {
        uint64_t end = MIN(MIN(at + MEMORY_WINDOW_BYTES, span.end) + WORD - 1, limit);
        visit(at, memory_window(memory, (struct wire_span){at, end}), end - at, context);
    }
}

/* A private page that is still its file's holds no address of this run. */
static bool may_be_written(uint64_t entry, const struct area *area)
{
    return entry & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED) &&
           (!area || area->shared || !(entry & PAGE_IS_FILE_OR_SHARED));
}

/* The page map takes 2 GiB for each TiB of addresses, and runtimes reserve many. */
static bool is_untouched_reserve(struct memory *memory, const struct area *area)
{
    if (area->shared || area->has_file || area->span.end - area->span.start < HUGE_AREA_BYTES)
        return false;
    if (!memory->untouched) {
        memory->untouched = spans_new();
        g_autofree char *listing = thread_file(memory->tid, "smaps");
        struct wire_span span = {0};
        bool is_resident = true;
        for (char *rest = listing, *line; (line = strsep(&rest, "\n")) && *line;) {
            if (!g_ascii_isupper(*line))
                span = parse_area(line).span;
            else if (g_str_has_prefix(line, "Rss:"))
                is_resident = strtoull(next_field(line), NULL, 10);
            else if (g_str_has_prefix(line, "Swap:") && !is_resident &&
                     !strtoull(next_field(line), NULL, 10))
                spans_add(memory->untouched, span);
        }
    }
    struct wire_span whole = area->span, gap;
    return !spans_next_gap(memory->untouched, &whole, &gap);
}

static int open_if_same(const char *path, const struct area *area)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_ino == area->inode
               ? open(path, O_RDONLY | O_CLOEXEC)
               : -1;
}

/* Where a shared area has data. The page map cannot tell once a page has been paged out. */
static GArray *stored_spans(const struct memory *memory, const struct area *area)
{
    GArray *spans = spans_new();
    uint64_t start = area->span.start, bytes = area->span.end - start;
    g_autofree char *link = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, memory->tid,
                                            start, area->span.end);
    int file = open_if_same(link, area);
    if (file < 0 && (file = open_if_same(area->name, area)) < 0) {
        if (bytes <= MOST_BLIND_BYTES)
            spans_add(spans, area->span);
        return spans;
    }
    off_t first = (off_t)area->offset, data, hole = first;
    while ((data = lseek(file, hole, SEEK_DATA)) >= 0 && (uint64_t)(data - first) < bytes &&
           (hole = lseek(file, data, SEEK_HOLE)) > data)
        spans_add(spans, (struct wire_span){start + (uint64_t)(data - first),
                                            start + (uint64_t)(hole - first)});
    close(file);
    return spans;
}

static bool is_worth_paging_in(struct memory *memory, const GArray *stored, struct wire_span page)
{
    unsigned index = stored ? spans_first_after(stored, page.start) : 0;
    if (!stored || index == stored->len ||
        g_array_index(stored, struct wire_span, index).start >= page.end)
        return false;
    memory->paged_in_bytes += page.end - page.start;
    memory->has_unread_pages = memory->paged_in_bytes > MOST_PAGED_IN_BYTES;
    return !memory->has_unread_pages;
}

void memory_each_window(struct memory *memory, struct wire_span span, const struct area *area,
                        word_visitor *visit, void *context)
{
    uint64_t page = (uint64_t)getpagesize(), entries[PAGES_AT_ONCE];
    span.start = (span.start + WORD - 1) / WORD * WORD;
    if (span.start >= span.end || (area && is_untouched_reserve(memory, area)))
        return;
    g_autoptr(GArray) stored = area && area->shared ? stored_spans(memory, area) : NULL;
    while (span.start < span.end) {
        uint64_t first = span.start / page;
        size_t count = MIN((span.end - 1) / page + 1 - first, PAGES_AT_ONCE);
        if (pread(opened(memory, &memory->pagemap, "pagemap"), entries, count * WORD,
                  (off_t)(first * WORD)) != (ssize_t)(count * WORD))
            for (size_t i = 0; i < count; i++)
                entries[i] = !area || area->readable ? PAGE_IS_PRESENT : 0;
        for (size_t from = 0, to = 0; from < count; from = ++to) {
            while (to < count && (may_be_written(entries[to], area) ||
                                  is_worth_paging_in(memory, stored,
                                                     (struct wire_span){(first + to) * page,
                                                                        (first + to + 1) * page})))
                to++;
            struct wire_span run =
                span_overlap((struct wire_span){(first + from) * page, (first + to) * page}, span);
            visit_all(memory, run, to < count ? run.end : span.end, visit, context);
        }
        span.start = (first + count) * page;
    }
}
