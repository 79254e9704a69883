/* Reads just enough of an ELF file, without allocating or reaching a cancellation point. */
#include "program.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

static bool read_at(int file, void *into, size_t bytes, size_t offset)
{
    return syscall(SYS_pread64, file, into, bytes, offset) == (long)bytes;
}

static bool find_segment(int file, const ElfW(Ehdr) * header, uint32_t type, ElfW(Phdr) * segment)
{
    for (size_t i = 0; i < header->e_phnum; i++)
        if (read_at(file, segment, sizeof *segment, header->e_phoff + i * sizeof *segment) &&
            segment->p_type == type)
            return true;
    return false;
}

/* The value of the first dynamic entry with this tag, or 0. */
static size_t first_dynamic(int file, const ElfW(Phdr) * dynamic, long tag)
{
    ElfW(Dyn) entry;
    for (size_t at = 0; at < dynamic->p_filesz; at += sizeof entry) {
        if (!read_at(file, &entry, sizeof entry, dynamic->p_offset + at) || entry.d_tag == DT_NULL)
            break;
        if (entry.d_tag == tag)
            return entry.d_un.d_val;
    }
    return 0;
}

/* That runtime insists on being the first library, so only the first one needs a look. */
static bool needs_asan(int file, const ElfW(Ehdr) * header)
{
    ElfW(Phdr) dynamic, first;
    if (!find_segment(file, header, PT_DYNAMIC, &dynamic) ||
        !find_segment(file, header, PT_LOAD, &first))
        return false;
    size_t strings = first_dynamic(file, &dynamic, DT_STRTAB) - first.p_vaddr + first.p_offset;
    char name[sizeof "libclang_rt.asan"] = "";
    read_at(file, name, sizeof name - 1, strings + first_dynamic(file, &dynamic, DT_NEEDED));
    return strncmp(name, "libasan.so", strlen("libasan.so")) == 0 ||
           strcmp(name, "libclang_rt.asan") == 0;
}

static enum wire_program inspect_contents(int file)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) interpreter;
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return WIRE_PROGRAM_ORDINARY;
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return WIRE_PROGRAM_FOREIGN;
    if (!find_segment(file, &header, PT_INTERP, &interpreter))
        return WIRE_PROGRAM_STATIC;
    return needs_asan(file, &header) ? WIRE_PROGRAM_NEEDS_ASAN : WIRE_PROGRAM_ORDINARY;
}

static bool gains_privilege(const char *path, const struct stat *status)
{
    return (status->st_mode & S_ISUID && status->st_uid != getuid()) ||
           (status->st_mode & S_ISGID && status->st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

enum wire_program wire_program_inspect(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return WIRE_PROGRAM_ORDINARY;
    enum wire_program program = WIRE_PROGRAM_ORDINARY;
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        program = inspect_contents(file);
        syscall(SYS_close, file);
    }
    if (program == WIRE_PROGRAM_ORDINARY && gains_privilege(path, &status))
        return WIRE_PROGRAM_PRIVILEGED;
    return program;
}

const char *wire_program_find(const char *name, char *buffer, size_t size)
{
    if (strchr(name, '/'))
        return name;
    size_t name_bytes = strlen(name) + 1;
    for (const char *folder = getenv("PATH") ?: "/bin:/usr/bin";;) {
        size_t length = strcspn(folder, ":");
        if (length + 1 + name_bytes <= size) {
            char *end = mempcpy(buffer, folder, length);
            if (length)
                *end++ = '/';
            memcpy(end, name, name_bytes);
            struct stat status;
            if (access(buffer, X_OK) == 0 && stat(buffer, &status) == 0 && S_ISREG(status.st_mode))
                return buffer;
        }
        if (!folder[length])
            return name;
        folder += length + 1;
    }
}
