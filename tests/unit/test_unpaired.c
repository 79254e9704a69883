/* Releases that match no take: which reference they use up, and which one is blamed in the end. */
#include "ask.h"
#include "suite.h"

#include "objects/ledger.h"
#include "processes/dispatch.h"
#include "processes/lifecycle.h"
#include "state/misuses.h"
#include "store/store.h"

/*
 * A script is calls on one object. "+a" is a take by holder a, "-a" a release, and "!a" the end of
 * a. Holders in lower case are addresses, those in upper case objects; "." is none, "h" a handle
 * and "o" the object itself. "+./A" is a take on behalf of A. A call's line is its place in the
 * script, unless a number follows it. At "~" the object's latest calls are forgotten, and at "#"
 * all holders.
 */
static const struct {
    const char *script, *left;
} guesses[] = {
    {"+a +b -z", "a"},            /* the newest */
    {"+A +h -z", "h"},            /* a holder before a handle */
    {"+a +A -z", "A"},            /* an address before an object */
    {"+a +b !a -z", "b"},         /* one that was freed before one that is there */
    {"+a1 -a9 +a1 +b2 -z9", "b"}, /* one that usually ends at this line */
    {"+./A +./B -./A", "B"},      /* what was taken for the same parent */
    {"+./A +./B !A -.", "B"},     /* or for the object that is being destroyed */
};

static const struct {
    const char *script, *blamed;
} over_releases[] = {
    /* A holder's second release */
    {"+a -a +b -. -a", "again 5"},
    {"+. -. +a -a ~ -a", "again 6"},
    {"+b +a -. -a ~ -a", "unbalanced 6"}, /* an old one, beside another suspect */

    /* An unmatched release that displaced a holder */
    {"+a -z ~ -a", "by-stranger 2"},
    {"+a -z +b -a -b", "by-stranger 2"},           /* a was displaced, and is excused */
    {"+a +c -c -c -b", "by-stranger 4"},           /* a recent repeat needs no more */
    {"+b +a +c -a ~ -a -a -d", "by-stranger 7"},   /* and comes before an old one */
    {"+a -a +b +c ~ -z9 -a9 -b", "by-stranger 9"}, /* which comes before no repeat */
    {"+a -z !o +b -b -a", "by-stranger 2"},        /* also across a stale take */
    {"+a -b -z", "unbalanced 3"},                  /* z never had a reference */
    {"+d -z +b +c -b ~ -b ~ -c", "unbalanced 9"},  /* two lines are suspect */
    {"+a +c -b -. -c", "unbalanced 5"},            /* one of them anonymous */
    {"+a +b -z9 -y9 -a", "unbalanced 5"},          /* a line that releases what was moved */

    /* An anonymous one */
    {"+a +b -.9 -.9 -b", "by-stranger 9"},
    {"+a -. # -a", "by-stranger 2"},
    {"+a +b -. # -b # -a", "by-stranger 3"}, /* b passes its loss on to a */
    {"+a +b -. -. -a", "unbalanced 5"},      /* two lines are suspect */
};

enum { LINES = 24, OBJECT = 0x1000 * 'o', MANY_HOLDERS = 100000 };

static struct record *record;
static struct process *process;

static uint64_t name_of(char letter)
{
    return letter == '.' ? 0 : UINT64_C(0x1000) * (unsigned char)letter;
}

/* Stacks are numbered as they first come, so line n is stack n. */
static stack_id stack_at(size_t line)
{
    return stacks_intern(process->run->stacks, (address_id[LINES]){0}, line);
}

static void send(enum wire_kind kind, uint64_t object, uint64_t holder, stack_id stack,
                 uint64_t parent)
{
    uint64_t arguments[WIRE_MAX_ARGUMENTS] = {object, holder};
    process_apply(process, &(struct event){.kind = kind,
                                           .stack = stack,
                                           .argument = arguments,
                                           .scope = &(struct scope){.parent = parent}});
}

static void pass_time(int takes)
{
    for (int i = 0; i < takes; i++) {
        send(WIRE_REF, OBJECT, 0x1000000 + 8 * (uint64_t)i, LINES, 0);
        send(WIRE_UNREF, OBJECT, 0x1000000 + 8 * (uint64_t)i, LINES, 0);
    }
}

static void call(const char *word, stack_id line)
{
    uint64_t name = name_of(word[1]), parent = word[2] == '/' ? name_of(word[3]) : 0;
    line = (stack_id)g_ascii_strtoull(word + 2, NULL, 10) ?: line;
    if (*word == '!' && word[1] != 'o' && g_ascii_islower(word[1]))
        objects_memory_freed(process->objects, &(struct holder_memory){name, .bytes = 8}, line);
    else if (*word == '!')
        send(WIRE_DESTROY, name, 0, line, 0);
    else
        send(*word == '-'     ? WIRE_UNREF
             : word[1] == 'h' ? WIRE_HANDLE_TAKE
                              : WIRE_REF,
             OBJECT, name, line, parent);
}

static void play(const char *script)
{
    static struct identity identity = {.executable = "test", .command = "test"};
    record = store_create(NULL, NULL);
    struct run *run = run_new(record, &(struct collector_options){.object_sample = 1}, "test");
    process = process_new(run, &identity, NULL, false, 0);
    for (size_t line = 1; line <= LINES; line++)
        ck_assert_uint_eq(stack_at(line), line);
    for (const char *letter = "oAB"; *letter; letter++)
        send(WIRE_CREATE, name_of(*letter), 0, LINES, 0);
    g_auto(GStrv) words = g_strsplit(script, " ", 0);
    for (stack_id i = 0; words[i]; i++) {
        if (words[i][1])
            call(words[i], i + 1);
        else
            pass_time(*words[i] == '~' ? 8 : MANY_HOLDERS);
    }
}

static void finish(void)
{
    struct run *run = process->run;
    process_finish(process);
    run_free(run);
    record_close(record);
}

START_TEST(uses_up_the_likeliest_reference)
{
    play(guesses[_i].script);
    const struct object *object = named_find(&process->objects->live, OBJECT);
    ck_assert_uint_eq(object->references, 1);
    const struct reference *left = object->held[0] ?: object->held[1];
    ck_assert_uint_eq(left->holder          ? left->holder->name
                      : left->extra->parent ? left->extra->parent->name
                                            : name_of('h'),
                      name_of(*guesses[_i].left));
    finish();
}
END_TEST

START_TEST(blames_the_extra_release)
{
    play(over_releases[_i].script);
    misuses_store(process->misuses);
    g_autofree char *blamed =
        ask_text(record, "SELECT substr(kind, 10), stack FROM misuse WHERE kind GLOB 'released-*'");
    ck_assert_str_eq(blamed, over_releases[_i].blamed);
    finish();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, uses_up_the_likeliest_reference, 0, G_N_ELEMENTS(guesses));
    tcase_add_loop_test(tests, blames_the_extra_release, 0, G_N_ELEMENTS(over_releases));
}
