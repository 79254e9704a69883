/* A program is often rebuilt or upgraded while it runs, or sees files of another mount namespace.
 */
#include "attach/files.h"

#include "base/proc.h"
#include "capture/areas.h"
#include "symbols/elf_file.h"

#include <fcntl.h>
#include <string.h>
#include <wire/recorder.h>

static bool has_inode(const char *path, uint64_t inode)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_ino == inode;
}

/* Only root may use the first of these ways. */
static void find_mapped_file(pid_t tid, const struct area *area, const char *path)
{
    g_autofree char *root = thread_path(tid, "root");
    g_autofree char *mapped =
        g_strdup_printf("/proc/%d/map_files/%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x", tid,
                        area->span.start, area->span.end);
    g_autofree char *executable = thread_path(tid, "exe");
    g_autofree char *as_seen = g_strconcat(root, path, NULL);
    const char *const ways[] = {mapped, executable, as_seen};
    if (paths_are_one_file(path, mapped) ||
        (paths_are_one_file(path, as_seen) && has_inode(path, area->inode)))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        int file = !i || has_inode(ways[i], area->inode) ? open(ways[i], O_PATH | O_CLOEXEC) : -1;
        if (file >= 0) {
            mapping_redirect(path, file);
            return;
        }
    }
}

/* The library of 0.1 has its section of code, but not the note by which it is woken. */
static void check_library(struct process *process, const char *path, const char *build_id)
{
    elf_version(EV_CURRENT);
    struct elf_file *file = elf_file_new(mapping_open(path, NULL), build_id);
    GElf_Shdr header;
    if (file && elf_file_section(file, "libtrack_text", &header) &&
        !elf_file_section(file, ".note.libtrack", &header) && !strstr(path, WIRE_RECORDER_FILE))
        run_gap(
            process->run, process->id,
            "the annotations of %s were not seen: it was linked with libtrack 0.1, which cannot "
            "begin to record later",
            path);
    elf_file_free(file);
}

void attached_files_see_module(struct process *process, const struct event *event)
{
    const char *path = event->text[0];
    if (!path || *path != '/')
        return;
    pid_t tid = process_live_thread(process->identity->pid);
    struct areas areas = {0};
    areas_list_briefly(&areas, tid);
    AREAS_EACH (area, &areas)
        if (area->has_file && span_contains(area->span, event->argument[0]))
            find_mapped_file(tid, area, path);
    areas_clear(&areas);
    check_library(process, path, event->text[1]);
}
