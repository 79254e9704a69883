/* The reasons to refuse a process that /proc can give. */
#include "attach/target.h"

#include <collector.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <wire/program.h>

bool target_refuse(GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_propagate_error(error, g_error_new_valist(COLLECTOR_ERROR, 0, format, values));
    va_end(values);
    return false;
}

static bool has_our_status(pid_t tid, const char *name)
{
    g_autofree char *theirs = thread_status(tid, name);
    g_autofree char *ours = thread_status(getpid(), name);
    return g_strcmp0(theirs, ours) == 0;
}

static bool has_our_file(pid_t tid, const char *name)
{
    g_autofree char *their_path = thread_path(tid, name);
    g_autofree char *our_path = thread_path(getpid(), name);
    return paths_are_one_file(their_path, our_path);
}

static bool refuse_traced(pid_t tracer, GError **error)
{
    g_autofree char *name = thread_file(tracer, "comm");
    return target_refuse(error, "it is already traced, by %s (pid %d); detach that first",
                         name ? g_strchomp(name) : "a debugger", tracer);
}

bool target_refuse_tracing(pid_t pid, int cause, GError **error)
{
    pid_t tid = process_live_thread(pid);
    pid_t tracer = (pid_t)thread_status_number(tid, "TracerPid");
    int scope = yama_scope();
    if (!tid)
        return target_refuse(error, "it has ended");
    if (tracer)
        return refuse_traced(tracer, error);
    if (cause != EPERM && cause != EACCES)
        return target_refuse(error, "ptrace failed: %s; start the program with track run instead",
                             g_strerror(cause));
    if (geteuid() != 0 && !(has_our_status(tid, "Uid") && has_our_status(tid, "Gid")))
        return target_refuse(error, "it belongs to another user or group; run track as that "
                                    "user, or with sudo");
    if (scope == 3)
        return target_refuse(error, "Yama forbids ptrace until the next boot (ptrace_scope is 3); "
                                    "start the program with track run instead");
    if (scope > 0 && geteuid() != 0)
        return target_refuse(error,
                             "Yama forbids it (ptrace_scope is %d); run track with sudo, or first "
                             "sudo sysctl kernel.yama.ptrace_scope=0",
                             scope);
    return target_refuse(error,
                         "ptrace is not permitted: the process is not dumpable, has more rights "
                         "than track, or a security policy forbids it; %s",
                         geteuid() ? "run track with sudo"
                                   : "in a container, add the capability SYS_PTRACE");
}

static bool check_program(pid_t pid, pid_t tid, GError **error)
{
    g_autofree char *link = thread_path(tid, "exe");
    char path[PATH_MAX] = "";
    if (readlink(link, path, sizeof path - 1) < 0)
        return errno == ENOENT ? target_refuse(error, "it is a thread of the kernel")
                               : target_refuse_tracing(pid, errno, error);
    enum wire_program program = wire_program_inspect(link);
    /* The dynamic loader only looks static. */
    if (program == WIRE_PROGRAM_STATIC && !strstr(path, "/ld-"))
        return target_refuse(error, "it is statically linked, and so cannot load the recorder; "
                                    "link it dynamically");
    if (program == WIRE_PROGRAM_FOREIGN)
        return target_refuse(error, "it is a 32-bit program; build it for x86-64");
    return true;
}

bool target_check(pid_t pid, GError **error)
{
#ifndef __x86_64__
    const bool is_supported = false;
#else
    const bool is_supported = true;
#endif
    pid_t leader = (pid_t)thread_status_number(pid, "Tgid"), tid = process_live_thread(pid);
    if (!leader && kill(pid, 0) != 0 && errno == EPERM)
        return target_refuse(error,
                             "it belongs to another user; run track as that user, or with sudo");
    if (!leader)
        return target_refuse(error, "there is no such process; ps or pgrep gives the right pid");
    if (leader != pid)
        return target_refuse(error, "it is only a thread; attach to its process, %d", leader);
    if (!tid)
        return target_refuse(error, "it has ended, and only waits for its parent to notice");
    if (!is_supported)
        return target_refuse(error, "that works only on x86-64; start the program with track run");
    if (!check_program(pid, tid, error))
        return false;
    if (!has_our_file(tid, "ns/pid"))
        return target_refuse(error, "it is in another pid namespace, such as a container's; run "
                                    "track in there, as with docker exec or nsenter");
    g_autofree char *state = thread_status(tid, "State");
    if (state && *state == 'T')
        return target_refuse(error, "it is stopped; let it go on first, with kill -CONT %d", pid);
    g_autofree char *features = thread_status(tid, "x86_Thread_features");
    if (features && strstr(features, "shstk"))
        return target_refuse(error, "it has a shadow stack; start the program with track run");
    return true;
}

static void close_image(struct target *target)
{
    if (target->image >= 0)
        close(target->image);
    target->image = -1;
}

static bool read_image(struct target *target, GError **error)
{
    g_autofree char *path = thread_path(target->memory.tid, "mem");
    close_image(target);
    target->image = open(path, O_RDONLY | O_CLOEXEC);
    if (target->image < 0)
        return target_refuse_tracing(target->pid, errno, error);
    if (target_read_modules(target, error))
        return true;
    close_image(target);
    return false;
}

bool target_open(struct target *target, pid_t pid, GError **error)
{
    enum { MOST_TRIES = 20, PAUSE_US = 10000 };
    pid_t tid = process_live_thread(pid);
    *target = (struct target){.pid = pid, .image = -1, .allocators = spans_new()};
    memory_open(&target->memory, tid);
    target->is_stranger = !has_our_status(tid, "Uid") || !has_our_status(tid, "Gid") ||
                          !has_our_status(tid, "CapEff") || !has_our_file(tid, "ns/mnt") ||
                          !has_our_file(tid, "ns/user") || !has_our_file(tid, "root");
    if (!target_check(pid, error))
        return false;
    /* One that has only just started is still being loaded. */
    for (int tries = 1; tries < MOST_TRIES && !read_image(target, NULL); tries++)
        g_usleep(PAUSE_US);
    return target_is_there(target) || read_image(target, error);
}

bool target_is_there(const struct target *target)
{
    char byte;
    return pread(target->image, &byte, 1, (off_t)target->c_library.span.start) == 1;
}

void target_clear(struct target *target)
{
    close_image(target);
    memory_close(&target->memory);
    g_array_unref(target->allocators);
}
