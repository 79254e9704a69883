/* Answers each line of its input. 'l' loses a block, 'k' keeps one, 'o' closes an old session. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OLD_SESSIONS = 1000, BODY_BYTES = 200, LARGE_BYTES = 4 << 20 };

struct session {
    struct session *next;
    char *token;
    char padding[104];
};

struct entry {
    struct entry *next;
    char text[120];
};

struct session *sessions;
struct entry *history;
char *large;

/* Such a copy of its address goes past any table of the loader's. */
static void (*volatile dispose)(void *);

__attribute__((noinline)) static void lose_body(void)
{
    char *volatile body = malloc(BODY_BYTES); /* lost */
    body[0] = 1;
    body = NULL;
}

__attribute__((noinline)) static void keep_entry(void)
{
    struct entry *entry = calloc(1, sizeof *entry); /* kept */
    entry->next = history;
    history = entry;
}

/* Only an older block holds the new one. */
__attribute__((noinline)) static void renew_token(void)
{
    dispose(sessions->token);
    sessions->token = strdup("a new token");
}

__attribute__((noinline)) static void close_session(void)
{
    struct session *closed = sessions;
    sessions = closed->next;
    free(closed->token);
    free(closed);
}

__attribute__((noinline)) static void run_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        lose_body();
        _exit(getenv("LD_PRELOAD") != NULL);
    }
    int status;
    if (waitpid(child, &status, 0) != child || status != 0 || system("test -z \"$LD_PRELOAD\""))
        abort();
}

__attribute__((noipa)) void serve(char order)
{
    if (order == 'l')
        lose_body();
    else if (order == 'k')
        keep_entry();
    else if (order == 't')
        renew_token();
    else if (order == 'o')
        close_session();
    else if (order == 'f')
        run_child();
    else if (order == 'x')
        execlp("cat", "cat", NULL);
}

int main(void)
{
    dispose = free;
    large = memset(malloc(LARGE_BYTES), 1, LARGE_BYTES);
    for (int i = 0; i < OLD_SESSIONS; i++) {
        struct session *session = calloc(1, sizeof *session);
        session->next = sessions;
        sessions = session;
    }
    for (char line[8]; fgets(line, sizeof line, stdin);) {
        serve(line[0]);
        puts("done");
        fflush(stdout);
    }
    return 0;
}
