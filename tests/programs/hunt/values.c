/* An interpreter's ways to hand out references. The argument chooses which caller drops one. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))

struct text {
    long references;
    size_t length;
    char bytes[32];
};

struct value {
    struct text *text;
    long tag;
};

/* Its count shares a word with its flags. */
struct list {
    unsigned kind : 4, is_marked : 1, references : 27;
    int length;
    void *items[4];
};

static const char *mistake = "";
static volatile size_t total;
static struct text *volatile slot;
static struct list *volatile last_list;

APART static bool errs(const char *name, int round)
{
    return round % 4 == 1 && strcmp(mistake, name) == 0;
}

static inline void release(struct text *text)
{
    if (--text->references == 0)
        free(text);
}

static inline struct text *retain(struct text *text)
{
    text->references++;
    return text;
}

static inline struct text *text_new(int round)
{
    struct text *text = calloc(1, sizeof *text);
    if (!text)
        abort();
    text->references = 1;
    text->length = (size_t)round;
    return text;
}

APART static void use(struct text *text)
{
    slot = retain(text);
    total += slot->length;
    release(slot);
    slot = NULL;
}

APART static int drop_on_error(int round)
{
    struct text *text = text_new(round); /* GUILTY error */
    use(text);
    if (errs("error", round))
        return -1;
    release(text);
    return 0;
}

APART bool parse(int round, struct text **result);
APART bool parse(int round, struct text **result)
{
    if (round < 0)
        return false;
    *result = text_new(round);
    return true;
}

APART static void drop_parameter(int round)
{
    struct text *text;
    if (!parse(round, &text)) /* GUILTY parameter */
        return;
    use(text);
    if (!errs("parameter", round))
        release(text);
}

APART struct value evaluate(int round);
APART struct value evaluate(int round)
{
    return (struct value){text_new(round), round + 1};
}

APART static void drop_pair(int round)
{
    struct value value = evaluate(round); /* GUILTY pair */
    total += (size_t)value.tag;
    use(value.text);
    if (!errs("pair", round))
        release(value.text);
}

APART struct text *look_up(struct text **table, int round);
APART struct text *look_up(struct text **table, int round)
{
    return retain(table[round % 2]);
}

APART static void drop_looked_up(int round)
{
    struct text *table[] = {text_new(round), text_new(round + 1)};
    for (int i = 0; i <= round % 3; i++) {
        struct text *found = look_up(table, round); /* GUILTY lookup */
        total += found->length;
        if (!errs("lookup", round))
            release(found);
    }
    release(table[0]);
    release(table[1]);
}

APART static void list_release(struct list *list)
{
    if (--list->references == 0)
        free(list);
}

APART static void visit(struct list *list, int round)
{
    list->references++; /* GUILTY bits */
    last_list = list;
    if (!errs("bits", round))
        list_release(last_list);
    last_list = NULL;
}

APART static void drop_list(int round)
{
    struct list *list = calloc(1, sizeof *list);
    *list = (struct list){.kind = 3, .references = 1};
    for (int i = 0; i <= round % 3; i++)
        visit(list, round);
    list_release(list);
}

int main(int argc, char **argv)
{
    mistake = argc > 1 ? argv[1] : "";
    for (int round = 0; round < 60; round++) {
        total += (size_t)drop_on_error(round);
        drop_parameter(round);
        drop_pair(round);
        drop_looked_up(round);
        drop_list(round);
    }
    if (argc > 2)
        _exit(0);
    return 0;
}
