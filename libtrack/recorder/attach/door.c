/*
 * A process of another user or in another mount namespace cannot open the collector's descriptors
 * through /proc. It makes a pair of sockets instead, and the collector takes one end.
 */
#include "recorder/attach/attachment.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

enum { PATIENCE_NS = 250000000 };

void door_receive(struct wire_visit *visit, int files[DOOR_FILES])
{
    int ends[2];
    if (syscall(SYS_socketpair, AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    visit->door = (uint64_t)ends[1];
    visit_set_outcome(visit, WIRE_VISIT_AT_DOOR);
    syscall(SYS_ppoll, &(struct pollfd){ends[0], POLLIN, 0}, 1,
            &(struct timespec){.tv_nsec = PATIENCE_NS}, NULL, 0);
    /* Before the number can come to mean something else. */
    visit_set_outcome(visit, WIRE_VISIT_BEGUN);

    _Alignas(struct cmsghdr) char control[CMSG_SPACE(DOOR_FILES * sizeof *files)];
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    if (syscall(SYS_recvmsg, ends[0], &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) >= 0) {
        const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
        if (header && header->cmsg_type == SCM_RIGHTS)
            memcpy(files, CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
    }
    system_close(ends[0]);
    system_close(ends[1]);
}
