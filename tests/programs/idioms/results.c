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

struct text {
    size_t length;
    char *bytes;
};

static bool caller_leaks, callee_leaks, owner_leaks;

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

APART static void text_add(struct text *text, char letter)
{
    char *bytes = realloc(text->bytes, text->length + 1);
    if (!bytes)
        abort();
    bytes[text->length++] = letter;
    text->bytes = bytes;
}

APART static void text_spell(struct text *text, const char *word)
{
    for (; *word; word++)
        text_add(text, *word);
}

APART static void label(int rounds)
{
    for (int round = 0; round < rounds; round++) {
        struct text text = {0};
        text_spell(&text, "x"); /* leak: owner */
        if (!owner_leaks)
            free(text.bytes);
    }
}

int main(int argc, char **argv)
{
    caller_leaks = argc > 1 && strcmp(argv[1], "caller") == 0;
    callee_leaks = argc > 1 && strcmp(argv[1], "callee") == 0;
    owner_leaks = argc > 1 && strcmp(argv[1], "owner") == 0;
    label(argc + 3);
    for (int round = 0; round < 30; round++)
        serve(round);
    return 0;
}
