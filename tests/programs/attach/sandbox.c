/* Echoes its input under the seccomp filter or the other condition that its argument names. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

static void forbid(unsigned call, unsigned action)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}))
        abort();
}

static void *echo(void *unused)
{
    char line[64];
    for (ssize_t bytes; (bytes = read(STDIN_FILENO, line, sizeof line)) > 0;)
        if (write(STDOUT_FILENO, line, (size_t)bytes) != bytes)
            abort();
    return unused;
}

int main(int argc, char **argv)
{
    const char *condition = argc > 1 ? argv[1] : "";
    if (!strcmp(condition, "strict"))
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
    if (!strcmp(condition, "traced"))
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    if (!strcmp(condition, "private"))
        prctl(PR_SET_DUMPABLE, 0);
    if (!strcmp(condition, "deadly"))
        forbid(SYS_openat, SECCOMP_RET_KILL_PROCESS);
    /* The harmless one is the newer of two, and so the first that the kernel runs. */
    if (!strcmp(condition, "deadly") || !strcmp(condition, "harmless"))
        forbid(SYS_reboot, SECCOMP_RET_KILL_PROCESS);
    if (!strcmp(condition, "headless")) {
        pthread_create(&(pthread_t){0}, NULL, echo, NULL);
        pthread_exit(NULL);
    }
    echo(NULL);
    return (int)syscall(SYS_exit, 0);
}
