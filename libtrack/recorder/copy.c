/* The copy's short life. It runs no fork handler, and calls nothing that could. */
#include "recorder/copy.h"

#include "recorder/arena.h"
#include "recorder/attach/attachment.h"
#include "recorder/scan.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/wait.h>

static _Atomic pid_t unreaped;

static void announce(uint32_t ticket)
{
    _Atomic uint32_t *slot = wire_answer_slot(&arena.shared->scans, ticket);
    uint32_t asked = ticket + WIRE_ANSWER_COPY;
    if (atomic_compare_exchange_strong(slot, &asked, ticket + WIRE_ANSWER_COPIED))
        syscall(SYS_futex, slot, FUTEX_WAKE, INT32_MAX);
}

/* Each page that the program changes now takes twice the memory. */
static void offer_to_die_first(void)
{
    static const char highest[] = "1000";
    int file = system_open("/proc/self/oom_score_adj", O_WRONLY);
    if (file >= 0) {
        syscall(SYS_write, file, highest, sizeof highest - 1);
        system_close(file);
    }
}

static void be_the_copy(uint32_t ticket)
{
    static const struct timespec patience = {.tv_nsec = 100000000};
    _Atomic uint32_t *wanted = &arena.shared->scans.copy_ticket;
    scan_allow_collector();
    offer_to_die_first();
    announce(ticket);
    while (*wanted == ticket && arena_has_collector())
        syscall(SYS_futex, wanted, FUTEX_WAIT, ticket, &patience);
    syscall(SYS_exit_group, 0);
}

void copy_make(struct wire_caller *caller, uint32_t ticket)
{
    copy_reap();
    /* With descriptors of its own, it would keep open what the program closes. */
    long pid =
        syscall(SYS_clone, CLONE_FILES | CLONE_PARENT_SETTID, NULL, &caller->copy, NULL, NULL);
    if (pid == 0)
        be_the_copy(ticket);
    track_attachment.has_copy = pid > 0;
    if (pid > 0)
        unreaped = (pid_t)pid;
    else
        announce(ticket);
}

/* In a forked child it is no child, and the call fails at once. */
void copy_reap(void)
{
    pid_t pid = atomic_exchange(&unreaped, 0);
    track_attachment.has_copy = false;
    if (pid)
        syscall(SYS_wait4, pid, NULL, __WCLONE, NULL);
}
