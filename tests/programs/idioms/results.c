/* Plain blocks that a callee returns. The argument names the mistake. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

struct reply {
    int status;
};

static bool caller_leaks, callee_leaks;

APART static struct reply *reply_new(int status)
{
    struct reply *reply = malloc(sizeof *reply);
    if (!reply)
        return NULL;
    reply->status = status;
    return reply;
}

APART static struct reply *refusal(void)
{
    return reply_new(1);
}

APART static struct reply *ask(int round)
{
    if (round % 3 == 0)
        return refusal();
    struct reply *draft = reply_new(round % 3); /* leak: callee */
    if (draft->status == 1)
        return draft;
    if (!callee_leaks)
        free(draft);
    return reply_new(0);
}

APART static void serve(int round)
{
    struct reply *reply = ask(round); /* leak: caller */
    if (reply->status && round % 3 == 0 && caller_leaks)
        return;
    free(reply);
}

int main(int argc, char **argv)
{
    caller_leaks = argc > 1 && strcmp(argv[1], "caller") == 0;
    callee_leaks = argc > 1 && strcmp(argv[1], "callee") == 0;
    for (int round = 0; round < 30; round++)
        serve(round);
    return 0;
}
