/*
 * Keeps the recorder in the environment of every program that this one starts, and says that one
 * is coming, so that the collector waits for it and notices if it never joins. All of this may
 * run in a vfork child, and so uses only the stack.
 */
#include "recorder/hooks/blocks.h"
#include "recorder/room.h"
#include "recorder/send.h"
#include "wire/environment.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum { PATH_BYTES = 1024 };

#define SHELL "/bin/sh"

struct start {
    enum { BY_EXECVE, BY_EXECVPE, BY_EXECVEAT, BY_FEXECVE, BY_SPAWN, BY_SPAWNP } how;
    const char *name;
    char *const *arguments;
    int file, flags;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    size_t listed; /* how many `arguments` the program passed one by one; the array is then ours */
};

static int perform(const struct start *start, char *const *environment)
{
    switch (start->how) {
    case BY_EXECVE:
        return next.execve(start->name, start->arguments, environment);
    case BY_EXECVPE:
        return next.execvpe(start->name, start->arguments, environment);
    case BY_EXECVEAT:
        return next.execveat(start->file, start->name, start->arguments, environment, start->flags);
    case BY_FEXECVE:
        return next.fexecve(start->file, start->arguments, environment);
    default:
        return (start->how == BY_SPAWN ? next.posix_spawn : next.posix_spawnp)(
            start->pid, start->name, start->actions, start->attributes, start->arguments,
            environment);
    }
}

static const char *path_of(const struct start *start, char *buffer)
{
    if (start->how == BY_EXECVPE || start->how == BY_SPAWNP)
        return wire_program_find(start->name, buffer, PATH_BYTES);
    bool is_relative_to_file =
        start->how == BY_FEXECVE ||
        (start->how == BY_EXECVEAT && start->file >= 0 && start->name[0] != '/');
    if (!is_relative_to_file || strlen(start->name) > PATH_BYTES / 2)
        return start->name;
    char *end = write_number(stpcpy(buffer, "/proc/self/fd/"), (unsigned)start->file, 10);
    if (start->name[0])
        stpcpy(stpcpy(end, "/"), start->name);
    return buffer;
}

static struct wire_launch launch_of(const char *path)
{
    return (struct wire_launch){image_at(_DYNAMIC)->l_name, arena.address,
                                wire_program_inspect(path)};
}

/* A shell tries each folder of PATH in turn. */
static bool may_succeed(const char *path)
{
    return syscall(SYS_faccessat, AT_FDCWD, path, F_OK) == 0 || errno != ENOENT;
}

/* The program may have no other pointers to what it passes. */
static void scan_before_exec(const struct start *start, char *const *environment, hook frame)
{
    const void *passed[WIRE_SAVED_REGISTERS / 2] = {start->name, start->arguments, environment};
    for (size_t i = 0; i < start->listed && 3 + i < LENGTH_OF(passed); i++)
        passed[3 + i] = start->arguments[i];
    scan_before_end(frame, passed, LENGTH_OF(passed));
}

/* A `track gate` inside the run gives its program a collector of its own. */
static bool is_judged_apart(char *const *environment)
{
    const char *collector = wire_environment_get(environment, WIRE_COLLECTOR_VARIABLE);
    return next.command_is_gate && *next.command_is_gate && collector &&
           strcmp(collector, arena.address) != 0;
}

static int start_recorded(const struct start *start, char *const *given, hook frame)
{
    char *const *environment = given;
    next_resolve();
    if (!start->name || !session_has_collector())
        return perform(start, environment);
    int saved_errno = errno;
    char buffer[PATH_BYTES];
    const char *path = path_of(start, buffer);
    struct wire_launch launch = launch_of(path);
    char *room[wire_environment_room(environment, &launch)];
    environment = wire_environment_build(environment, &launch, room, LENGTH_OF(room));
    if (start->how < BY_SPAWN && may_succeed(path))
        scan_before_exec(start, given, frame);
    errno = saved_errno;

    enum wire_program program = is_judged_apart(given) ? WIRE_PROGRAM_JUDGED_APART : launch.program;
    struct wire_call call = {.argument = {(uint64_t)getpid(), program}, .text = {path}};
    if (start->how >= BY_SPAWN) {
        int error = perform(start, environment);
        call.argument[0] = (uint64_t)*start->pid;
        if (!error)
            send_call(WIRE_SPAWNED, &call, __builtin_frame_address(0));
        return error;
    }
    send_call(WIRE_EXEC, &call, __builtin_frame_address(0));
    int result = perform(start, environment);
    send_call(WIRE_EXEC_FAILED, &call, __builtin_frame_address(0));
    return result;
}

EXPORTED int execve(const char *path, char *const arguments[], char *const environment[])
{
    return start_recorded(&(struct start){.how = BY_EXECVE, path, arguments}, environment,
                          HOOK_FRAME);
}

EXPORTED int execv(const char *path, char *const arguments[])
{
    return start_recorded(&(struct start){.how = BY_EXECVE, path, arguments}, environ, HOOK_FRAME);
}

EXPORTED int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return start_recorded(&(struct start){.how = BY_EXECVPE, name, arguments}, environment,
                          HOOK_FRAME);
}

EXPORTED int execvp(const char *name, char *const arguments[])
{
    return start_recorded(&(struct start){.how = BY_EXECVPE, name, arguments}, environ, HOOK_FRAME);
}

EXPORTED int execveat(int folder, const char *path, char *const arguments[],
                      char *const environment[], int flags)
{
    return start_recorded(&(struct start){.how = BY_EXECVEAT, path, arguments, folder, flags},
                          environment, HOOK_FRAME);
}

EXPORTED int fexecve(int file, char *const arguments[], char *const environment[])
{
    return start_recorded(&(struct start){.how = BY_FEXECVE, "", arguments, file}, environment,
                          HOOK_FRAME);
}

static int start_listed(struct start start, const char *first, va_list rest, bool has_environment,
                        hook frame)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    start.arguments = arguments;
    start.listed = count;
    return start_recorded(&start, has_environment ? va_arg(rest, char *const *) : environ, frame);
}

#define DEFINE_LISTED(function, way, has_environment)                              \
    EXPORTED int function(const char *name, const char *first, ...)                \
    {                                                                              \
        va_list rest;                                                              \
        va_start(rest, first);                                                     \
        int result = start_listed((struct start){.how = (way), name}, first, rest, \
                                  has_environment, HOOK_FRAME);                    \
        va_end(rest);                                                              \
        return result;                                                             \
    }

DEFINE_LISTED(execl, BY_EXECVE, false)
DEFINE_LISTED(execle, BY_EXECVE, true)
DEFINE_LISTED(execlp, BY_EXECVPE, false)

#define DEFINE_SPAWN(function, way)                                                                \
    EXPORTED int function(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions, \
                          const posix_spawnattr_t *attributes, char *const arguments[],            \
                          char *const environment[])                                               \
    {                                                                                              \
        pid_t own = 0;                                                                             \
        struct start start = {                                                                     \
            way, name, arguments, 0, 0, pid ? pid : &own, actions, attributes, 0};                 \
        return start_recorded(&start, environment, NULL);                                          \
    }

DEFINE_SPAWN(posix_spawn, BY_SPAWN)
DEFINE_SPAWN(posix_spawnp, BY_SPAWNP)

/*
 * system and popen start the shell by a route that we cannot hook. If the program has taken us out
 * of its environment, the shell would go unseen with all it runs, so we lend it a mended one.
 */
static intptr_t run_shell(const char *command, const char *popen_mode)
{
    next_resolve();
    char **original = environ;
    bool is_recorded = session_has_collector();
    struct wire_launch launch = {image_at(_DYNAMIC)->l_name, arena.address, WIRE_PROGRAM_ORDINARY};
    size_t room_size = is_recorded ? wire_environment_room(original, &launch) : 1;
    /* Never unmapped: another thread's getenv may still be reading it. */
    char **room = room_size > 1 ? room_map(room_size * sizeof *room) : NULL;
    if (room)
        environ = (char **)wire_environment_build(original, &launch, room, room_size);
    if (popen_mode)
        send_text(WIRE_SPAWNED, 0, SHELL);
    intptr_t result = popen_mode ? (intptr_t)next.popen(command, popen_mode) : next.system(command);
    if (popen_mode && !result)
        send_words(WIRE_EXEC_FAILED, 0, 0, 0);
    if (room && environ == room)
        environ = original;
    return result;
}

EXPORTED int system(const char *command)
{
    return (int)run_shell(command, NULL);
}

EXPORTED FILE *popen(const char *command, const char *mode)
{
    return (FILE *)run_shell(command, mode);
}
