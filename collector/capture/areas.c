/* Parses /proc/PID/maps and smaps. */
#include "capture/areas.h"

#include "base/proc.h"

#include <stdlib.h>
#include <string.h>
#include <wire/arena.h>

/* The page map takes 2 MiB for each GiB of addresses, and runtimes reserve terabytes. */
enum { BYTES_WORTH_DETAILS = 1 << 30 };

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
    area.executable = memchr(access, 'x', letters) != NULL;
    area.shared = memchr(access, 's', letters) != NULL;
    area.offset = strtoull(next_field(access), NULL, 16);
    area.inode = strtoull(inode, NULL, 10);
    area.name = next_field(inode);
    area.has_file = area.name[0] == '/';
    return area;
}

/* "Anonymous: 12 kB", and last "VmFlags: rd wr dc". */
static void parse_detail(struct area *area, char *line)
{
    if (g_str_has_prefix(line, "VmFlags:")) {
        area->is_unforked = area->shared || strstr(line, " dc") || strstr(line, " wf");
        area->is_untouched = !area->shared && !area->written_bytes;
    } else if (g_str_has_prefix(line, area->shared ? "Rss:" : "Anonymous:") ||
               g_str_has_prefix(line, "Swap:") || strstr(line, "_Hugetlb:")) {
        area->written_bytes += strtoull(next_field(line), NULL, 10) << 10;
    }
}

static void read_list(struct areas *areas, pid_t tid, bool in_detail)
{
    areas_clear(areas);
    GArray *all = areas->all = g_array_new(FALSE, FALSE, sizeof(struct area));
    char *rest = areas->listing = thread_file(tid, in_detail ? "smaps" : "maps");
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        if (g_ascii_isupper(*line) && all->len) {
            parse_detail(&g_array_index(all, struct area, all->len - 1), line);
            continue;
        }
        struct area area = parse_area(line);
        g_array_append_val(all, area);
    }
}

void areas_list_briefly(struct areas *areas, pid_t tid)
{
    read_list(areas, tid, false);
}

bool areas_list(struct areas *areas, pid_t tid, bool in_detail)
{
    read_list(areas, tid, in_detail);
    AREAS_EACH (area, areas)
        if (!in_detail && area->span.end - area->span.start >= BYTES_WORTH_DETAILS)
            return areas_list(areas, tid, true);
    return areas->all->len > 0;
}

void areas_clear(struct areas *areas)
{
    g_clear_pointer(&areas->all, g_array_unref);
    g_clear_pointer(&areas->listing, g_free);
}

/* Reading a device can have effects, and takes long. */
static bool is_device(const struct area *area)
{
    return g_str_has_prefix(area->name, "anon_inode:") ||
           (g_str_has_prefix(area->name, "/dev/") && !g_str_has_prefix(area->name, "/dev/zero") &&
            !g_str_has_prefix(area->name, "/dev/shm/") &&
            !g_str_has_prefix(area->name, "/dev/hugepages/"));
}

bool area_is_plain_file(const struct area *area)
{
    return area->has_file && !area->shared && !is_device(area);
}

/* Such as a font. Shared memory, on the other hand, may have been written and then protected. */
static bool is_file_to_read(const struct area *area)
{
    return area->shared && area->readable && !area->writable &&
           !g_str_has_suffix(area->name, " (deleted)") && !g_str_has_prefix(area->name, "/dev/");
}

bool area_can_hold_pointers(const struct area *area)
{
    return !area->is_untouched && !is_file_to_read(area) && !is_device(area) &&
           !g_str_has_prefix(area->name, "[v") && /* the kernel's: vdso, vvar, vsyscall */
           !g_str_has_prefix(area->name, "/memfd:" WIRE_ARENA_NAME_PREFIX);
}
