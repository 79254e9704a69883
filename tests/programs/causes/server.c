/* Lists and a hash table in plain C. Each argument names a mistake to make in every round. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 16 };

struct session {
    struct session *next;
    char *buffer;
};

struct entry {
    struct entry *next;
    char *key;
    struct session *value;
};

struct job {
    struct job *next, *previous;
    char command[48];
};

struct log {
    char *text;
};

struct server {
    struct log logs[2];
    struct session *sessions;
    struct entry **buckets;
    struct job *pending, *finished;
} server;

static char **mistakes;

static bool makes(const char *mistake)
{
    for (char **word = mistakes; *word; word++)
        if (!strcmp(*word, mistake))
            return true;
    return false;
}

static struct session *session_new(void)
{
    struct session *session = calloc(1, sizeof *session); /* guilty: list */
    session->buffer = calloc(1, 4096);
    return session;
}

static void session_free(struct session *session)
{
    free(session->buffer);
    free(session);
}

static void remember(int number, struct session *value)
{
    struct entry *entry = calloc(1, sizeof *entry); /* guilty: table */
    if (asprintf(&entry->key, "client %04d", number) < 0)
        abort();
    entry->value = value;
    entry->next = server.buckets[number % BUCKETS];
    server.buckets[number % BUCKETS] = entry;
}

static void forget_all(void)
{
    for (int i = 0; i < BUCKETS; i++) {
        for (struct entry *entry; (entry = server.buckets[i]); free(entry)) {
            server.buckets[i] = entry->next;
            session_free(entry->value);
            free(entry->key);
        }
    }
}

__attribute__((noinline)) static void push_job(struct job **list)
{
    struct job *job = calloc(1, sizeof *job);
    job->next = *list;
    if (*list)
        (*list)->previous = job;
    *list = job;
}

__attribute__((noinline)) static void serve(int round)
{
    if (makes("list")) {
        struct session *session = session_new();
        session->next = server.sessions;
        server.sessions = session;
    }
    if (makes("jobs")) {
        push_job(&server.pending);  /* guilty: pending */
        push_job(&server.finished); /* guilty: finished */
    }
    if (makes("dropped")) {
        for (int i = 0; i < 3; i++)
            push_job(&server.pending);
        server.pending = NULL;
    }
    if (makes("logs")) {
        size_t length = 1000 * ((size_t)round + 1);
        server.logs[0].text = realloc(server.logs[0].text, length);     /* guilty: access */
        server.logs[1].text = realloc(server.logs[1].text, 2 * length); /* guilty: errors */
    }
    if (makes("table"))
        for (int i = 0; i < 3; i++)
            remember(round * 3 + i, session_new());
}

__attribute__((noinline)) void back_to_menu(void)
{
    fflush(stdout);
}

int main(int count, char **arguments)
{
    mistakes = arguments + (count > 0);
    server.buckets = calloc(BUCKETS, sizeof *server.buckets);
    for (int round = 0; round < 30; round++) {
        serve(round);
        back_to_menu();
    }
    forget_all();
    free(server.buckets);
    return 0;
}
