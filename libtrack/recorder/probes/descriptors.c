/* Sends what /proc/self/fd holds. */
#include "recorder/probes/descriptors.h"

#include "recorder/send.h"

#include <dirent.h>
#include <limits.h>

static void send_entry(int folder, const char *name, enum wire_listing listing)
{
    static char target[PATH_MAX];
    uint64_t descriptor = 0;
    for (const char *digit = name; *digit; digit++)
        descriptor = descriptor * 10 + (uint64_t)(*digit - '0');
    long length = syscall(SYS_readlinkat, folder, name, target, sizeof target - 1);
    if (length < 0 || descriptor == (uint64_t)folder)
        return;
    target[length] = '\0';
    struct wire_call call = {.argument = {descriptor, listing}, .text = {target}};
    send_call(WIRE_PROBE_DESCRIPTOR, &call, __builtin_frame_address(0));
}

void descriptors_list(enum wire_listing listing)
{
    static struct dirent64 entries[8];
    int folder = system_open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
    if (folder < 0)
        return;
    long bytes;
    while ((bytes = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        for (const char *at = (const char *)entries; at < (const char *)entries + bytes;) {
            const struct dirent64 *entry = (const void *)at;
            send_entry(folder, entry->d_name, listing);
            at += entry->d_reclen;
        }
    }
    system_close(folder);
    if (listing == WIRE_LISTING_AT_EXIT && bytes == 0)
        send_words(WIRE_PROBE_DESCRIPTOR, 0, WIRE_LISTING_DONE, 0);
}
