/* Sends and receives whole messages. */
#include "session/channel.h"

#include <errno.h>
#include <glib.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

void channel_send(int channel, enum message_kind kind, int number, int detail, const char *text)
{
    struct message message = {kind, number, detail, ""};
    g_strlcpy(message.text, text ?: "", sizeof message.text);
    size_t bytes = offsetof(struct message, text) + strlen(message.text) + 1;
    TEMP_FAILURE_RETRY(send(channel, &message, bytes, MSG_NOSIGNAL));
}

enum message_kind channel_receive(int channel, struct message *message, bool waits)
{
    ssize_t bytes;
    /* A peer that left messages unread gives ECONNRESET once, ahead of its own last words. */
    do
        bytes = recv(channel, message, sizeof *message, waits ? 0 : MSG_DONTWAIT);
    while (bytes < 0 && (errno == EINTR || errno == ECONNRESET));
    if (bytes <= 0)
        message->kind = bytes < 0 && errno == EAGAIN ? MESSAGE_NONE : MESSAGE_CLOSED;
    return message->kind;
}
