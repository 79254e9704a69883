/* The ways in which programs get descriptors, and forget them. */
#include "scenario.h"

#include <dirent.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static bool leaks(const char *name)
{
    return makes(name) || makes("all");
}

static void close_unless(const char *name, int descriptor)
{
    REQUIRE(descriptor >= 0);
    if (!leaks(name))
        close(descriptor);
}

static void use_files(int level)
{
    int archive = open("/dev/zero", O_RDONLY);         /* leak: open */
    int textures = fcntl(archive, F_DUPFD_CLOEXEC, 0); /* leak: fcntl */
    close_unless(level % 3 == 2 ? "fcntl" : "never", textures);
    close_unless("open", archive);
    REQUIRE(open("/no/such/file", O_RDONLY) < 0);
}

static void use_streams(void)
{
    FILE *log = fopen("/dev/null", "w"); /* leak: fopen */
    DIR *saves = opendir(".");           /* leak: opendir */
    REQUIRE(log && saves);
    if (!leaks("fopen"))
        fclose(log);
    if (!leaks("opendir"))
        closedir(saves);
}

static void use_channels(void)
{
    int ends[2], pair[2];
    REQUIRE(pipe(ends) == 0);                                /* leak: pipe */
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0); /* leak: socketpair */
    int poller = epoll_create1(0);                           /* leak: epoll */
    close(ends[0]);
    close_unless("pipe", ends[1]);
    close_unless("socketpair", pair[0]);
    syscall(SYS_close, pair[1]);
    close_unless("epoll", poller);
}

static void renumber(void)
{
    int kept = open("/dev/null", O_RDONLY); /* leak: same */
    REQUIRE(dup2(kept, kept) == kept);
    close_range((unsigned)kept, (unsigned)kept, CLOSE_RANGE_CLOEXEC);
    close_unless("same", kept);
}

/* Nothing hooked makes the last descriptor, so no line can be blamed for it. */
static void reuse_closed_range(void)
{
    int innocent = open("/dev/null", O_RDONLY);
    if (makes("closefrom"))
        closefrom(innocent);
    else
        close_range((unsigned)innocent, ~0U, 0);
    REQUIRE(syscall(SYS_openat, AT_FDCWD, "/dev/full", O_RDONLY) == innocent);
}

/* Until its exec, the child shares our memory but has descriptors of its own. */
static void run_tool(void)
{
    int input = open("/dev/null", O_RDONLY); /* leak: spawn */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, 100);
    posix_spawn_file_actions_addclose(&actions, input);
    pid_t child;
    char *arguments[] = {(char *)"true", NULL};
    REQUIRE(posix_spawnp(&child, "true", &actions, NULL, arguments, environ) == 0);
    waitpid(child, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
    close_unless("spawn", input);
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    for (int level = 0; level < LEVELS; level++) {
        use_files(level);
        use_streams();
        use_channels();
        renumber();
    }
    run_tool();
    REQUIRE(freopen("/dev/null", "r", stdin));
    if (makes("raw"))
        syscall(SYS_openat, AT_FDCWD, "/dev/full", O_RDONLY);
    if (makes("close_range") || makes("closefrom"))
        reuse_closed_range();
    return 0;
}
