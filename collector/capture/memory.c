/* Reads in bulk, from the process or from the copies. */
#include "capture/memory.h"

#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { WORD = sizeof(uint64_t), NOT_OPENED = -2 };

int memory_file(const struct memory *memory, int *file, const char *name)
{
    if (*file == NOT_OPENED) {
        g_autofree char *path = thread_path(memory->tid, name);
        *file = open(path, O_RDONLY | O_CLOEXEC);
    }
    return *file;
}

static void clear_copy(void *copy)
{
    g_free(((struct memory_copy *)copy)->bytes);
}

void memory_open(struct memory *memory, pid_t tid)
{
    *memory = (struct memory){.tid = tid,
                              .file = NOT_OPENED,
                              .pagemap = NOT_OPENED,
                              .window = g_malloc(MEMORY_WINDOW_BYTES + WORD + MEMORY_PADDING_BYTES),
                              .copied_spans = spans_new(),
                              .blind_spans = spans_new(),
                              .copies = g_array_new(FALSE, FALSE, sizeof(struct memory_copy))};
    g_array_set_clear_func(memory->copies, clear_copy);
}

void memory_switch(struct memory *memory, pid_t tid)
{
    if (memory->file >= 0)
        close(memory->file);
    if (memory->pagemap >= 0)
        close(memory->pagemap);
    memory->file = memory->pagemap = NOT_OPENED;
    memory->tid = tid;
}

void memory_close(struct memory *memory)
{
    memory_switch(memory, 0);
    g_clear_pointer(&memory->copied_spans, g_array_unref);
    g_clear_pointer(&memory->blind_spans, g_array_unref);
    g_clear_pointer(&memory->copies, g_array_unref);
    g_clear_pointer(&memory->window, g_free);
}

/* The file is slower, but serves where a sandbox forbids the call, and for protected pages. */
static size_t read_process(struct memory *memory, uint64_t address, void *to, size_t bytes)
{
    ssize_t done = process_vm_readv(memory->tid, &(struct iovec){to, bytes}, 1,
                                    &(struct iovec){(void *)address, bytes}, 1, 0);
    int cause = errno;
    if (done <= 0 && cause != ESRCH && memory_file(memory, &memory->file, "mem") >= 0)
        done = pread(memory->file, to, bytes, (off_t)address);
    errno = cause;
    return done > 0 ? (size_t)done : 0;
}

static size_t read_copies(const struct memory *memory, uint64_t address, void *to, size_t bytes)
{
    unsigned index = spans_first_after(memory->copies, address);
    const struct memory_copy *copy = index < memory->copies->len
                                         ? &g_array_index(memory->copies, struct memory_copy, index)
                                         : NULL;
    if (copy && copy->span.start <= address) {
        bytes = MIN(bytes, copy->span.end - address);
        memcpy(to, copy->bytes + (address - copy->span.start), bytes);
    } else {
        bytes = copy ? MIN(bytes, copy->span.start - address) : bytes;
        memset(to, 0, bytes);
    }
    return bytes;
}

static size_t read_some(struct memory *memory, uint64_t address, void *to, size_t bytes)
{
    struct wire_span rest = {address, address + bytes}, live = {rest.end, rest.end};
    spans_next_gap(memory->copied_spans, &rest, &live);
    return live.start > address ? read_copies(memory, address, to, live.start - address)
                                : read_process(memory, address, to, live.end - address);
}

bool memory_read(struct memory *memory, uint64_t address, void *to, size_t bytes)
{
    for (size_t done = 0, more; done < bytes; done += more)
        if (!(more = read_some(memory, address + done, (char *)to + done, bytes - done)))
            return false;
    return true;
}

static void read_or_zero(struct memory *memory, struct wire_span span, char *buffer)
{
    uint64_t page = (uint64_t)getpagesize();
    for (uint64_t at = span.start; at < span.end;) {
        char *to = buffer + (at - span.start);
        size_t done = read_some(memory, at, to, span.end - at);
        if (!done) {
            done = MIN(page - at % page, span.end - at);
            memset(to, 0, done);
        }
        at += done;
    }
}

const uint64_t *memory_window(struct memory *memory, struct wire_span span)
{
    read_or_zero(memory, span, (char *)memory->window);
    memset((char *)memory->window + (span.end - span.start), 0, MEMORY_PADDING_BYTES);
    return memory->window;
}

void memory_copy_area(struct memory *memory, const struct area *area)
{
    g_autoptr(GArray) written = memory_written_spans(memory, area->span, area);
    for (unsigned i = 0; i < written->len; i++) {
        struct wire_span span = g_array_index(written, struct wire_span, i);
        struct memory_copy copy = {span, g_malloc(span.end - span.start)};
        ask_for_huge_pages(copy.bytes, span.end - span.start);
        read_or_zero(memory, span, copy.bytes);
        g_array_append_val(memory->copies, copy);
    }
    spans_add(memory->copied_spans, area->span);
}

void memory_each_window(struct memory *memory, struct wire_span span, const struct area *area,
                        word_visitor *visit, void *context)
{
    span.start = (span.start + WORD - 1) / WORD * WORD;
    g_autoptr(GArray) written = memory_written_spans(memory, span, area);
    for (unsigned i = 0; i < written->len; i++) {
        struct wire_span run = g_array_index(written, struct wire_span, i);
        for (uint64_t at = run.start; at < run.end; at += MEMORY_WINDOW_BYTES) {
            uint64_t end = MIN(at + MEMORY_WINDOW_BYTES + WORD - 1, run.end);
            visit(at, memory_window(memory, (struct wire_span){at, end}), end - at, context);
        }
    }
}
