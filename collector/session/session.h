/* The collector's whole life: from a draft record and empty rings to a finished file. */
#ifndef COLLECTOR_SESSION_H
#define COLLECTOR_SESSION_H

#include "session/channel.h"

#include <collector.h>

struct session;

/* What the output holds in the end. All but the last come with an error. */
enum session_result {
    SESSION_NO_RECORD,
    SESSION_CUT_SHORT,
    SESSION_LEFT_LOG, /* all of the run, but some of it only in SQLite's log */
    SESSION_RECORDED,
};

struct session *session_new(const struct collector_options *options, const char *command,
                            GError **error);

/* Leaves an older record as it was, unless session_publish has replaced it. */
void session_close(struct session *session);

const char *session_address(const struct session *session);

/* Puts the new record in place. If that fails or the program cannot start, withdraw it. */
bool session_publish(struct session *session, pid_t program, GError **error);
void session_withdraw(struct session *session);

/*
 * Records the program that `started` names, until every process of the run has ended. Without a
 * supervisor on the channel, its exit status is known only if it exits by itself. A process that
 * is attached must load `recorder` first; if it is refused, the record is withdrawn.
 */
enum session_result session_record(struct session *session, const struct message *started,
                                   const char *recorder, int channel, GError **error);

#endif
