/* Marks with a heap that is too large to copy, and changes it as soon as the mark lets it go on. */
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <track.h>
#include <unistd.h>

enum { PAGE = 4096, BALLAST_BYTES = 48 << 20, PLACES = 5 };

static void *volatile *places[PLACES];
static void *volatile last;
static volatile sig_atomic_t children_ended;

static void *map_page(int flags, int advice)
{
    void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
    madvise(page, PAGE, advice);
    return page;
}

/* Each place has the only pointer to a block. A forked child would not find the last four. */
APART void fill_places(void)
{
    places[0] = memset(malloc(BALLAST_BYTES), 1, BALLAST_BYTES);
    places[1] = map_page(MAP_SHARED, MADV_NORMAL);
    places[2] = map_page(MAP_PRIVATE, MADV_DONTFORK);
    places[3] = map_page(MAP_PRIVATE, MADV_WIPEONFORK);
    places[4] = aligned_alloc(PAGE, PAGE);
    madvise((void *)places[4], PAGE, MADV_DONTFORK);
    for (int i = 0; i < PLACES; i++)
        *places[i] = malloc(100);
    last = malloc(13);
    last = NULL;
}

static void count_child(int number)
{
    children_ended += number == SIGCHLD;
}

static int has_hidden_child(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

APART void marked(void)
{
    int ends[2];
    char byte;
    signal(SIGCHLD, count_child);
    fill_places();
    if (pipe2(ends, O_NONBLOCK) != 0)
        abort();
    track_mark("full");
    for (int i = 0; i < PLACES; i++)
        *places[i] = NULL;
    close(ends[1]);
    printf("cloned %d, ", has_hidden_child());
    printf("closed %d, ", read(ends[0], &byte, 1) == 0);
    printf("childless %d, ", wait(NULL) < 0 && errno == ECHILD);
    track_mark("emptied");
    printf("signals %d\n", children_ended);
    fflush(stdout);
    execl("/proc/self/exe", "large", "after_exec", NULL);
}

APART void after_exec(void)
{
    printf("left over %d\n", has_hidden_child());
}

APART void marked_in_sandbox(void)
{
    struct sock_filter kill_for_clone[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, kill_for_clone}) != 0)
        abort();
    marked();
}

/* For --cycle-on. Its argument is the only pointer to that block. */
__attribute__((noinline)) void enter_menu(void *menu);
void enter_menu(void *menu)
{
    free(used(menu));
}

APART void unannotated(void)
{
    fill_places();
    enter_menu(malloc(70));
}

#define ALL(X) X(marked) X(after_exec) X(marked_in_sandbox) X(unannotated)
SCENARIO_MAIN(ALL)
