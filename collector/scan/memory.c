/* Reads another process's list of areas, and its memory in bulk. */
#include "scan/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { WORD = sizeof(uint64_t), PAGES_AT_ONCE = 4096, NOT_OPENED = -2 };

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
                              .window = g_malloc(MEMORY_WINDOW_BYTES)};
}

void memory_close(struct memory *memory)
{
    if (memory->file >= 0)
        close(memory->file);
    if (memory->pagemap >= 0)
        close(memory->pagemap);
    g_array_unref(memory->areas);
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

static void visit_all(struct memory *memory, struct wire_span span, word_visitor *visit,
                      void *context)
{
    for (uint64_t at = span.start; at < span.end; at += MEMORY_WINDOW_BYTES) {
        uint64_t end = MIN(at + MEMORY_WINDOW_BYTES, span.end);
        visit(at, memory_window(memory, (struct wire_span){at, end}), (end - at) / WORD, context);
    }
}

/* A private page that is still its file's holds no address of this run. */
static bool may_be_written(uint64_t entry, bool is_shared)
{
    return entry & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED) &&
           (is_shared || !(entry & PAGE_IS_FILE_OR_SHARED));
}

void memory_each_window(struct memory *memory, struct wire_span span, bool is_shared,
                        word_visitor *visit, void *context)
{
    uint64_t page = (uint64_t)getpagesize(), entries[PAGES_AT_ONCE];
    span = (struct wire_span){(span.start + WORD - 1) / WORD * WORD, span.end / WORD * WORD};
    while (span.start < span.end) {
        uint64_t first = span.start / page;
        size_t count = MIN((span.end - 1) / page + 1 - first, PAGES_AT_ONCE);
        if (pread(opened(memory, &memory->pagemap, "pagemap"), entries, count * WORD,
                  (off_t)(first * WORD)) != (ssize_t)(count * WORD))
            for (size_t i = 0; i < count; i++)
                entries[i] = PAGE_IS_PRESENT;
        for (size_t from = 0, to = 0; from < count; from = ++to) {
            while (to < count && may_be_written(entries[to], is_shared))
                to++;
            struct wire_span run = {(first + from) * page, (first + to) * page};
            visit_all(memory, span_overlap(run, span), visit, context);
        }
        span.start = (first + count) * page;
    }
}
