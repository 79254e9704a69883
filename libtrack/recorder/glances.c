/* Counts marks and frames, and gets ahead of the program's teardown. */
#include "recorder/glances.h"

#include "recorder/hooks/blocks.h"

enum { COUNTED_NAMES = 32, FIRST_FRAME = 16, FIRST_PAGES = 256, FEW_CALLS = 4 };

struct pace {
    _Atomic uint64_t name, count, next;
};

THREAD_LOCAL bool glance_awaits_own_call;
static _Atomic bool has_better_moments;

/* With a `rise` of 2: the 1st, 2nd, 3rd, 4th, 6th, 9th, 13th... time. With 1, the count doubles. */
static bool is_due(struct pace *pace, uint64_t steps, uint64_t rise)
{
    uint64_t count = atomic_fetch_add(&pace->count, steps) + steps;
    if (count < pace->next)
        return false;
    pace->next = count + count / rise;
    return true;
}

/* Names beyond the first few, as when each has a number in it, are counted together. */
bool glance_is_due_at_mark(const char *name)
{
    static struct pace paces[COUNTED_NAMES + 1];
    uint64_t hash = 1;
    for (const char *at = name ?: ""; *at; at++)
        hash = hash * 31 + (unsigned char)*at;
    struct pace *pace = paces;
    for (uint64_t seen = 0; pace < paces + COUNTED_NAMES; pace++, seen = 0)
        if (atomic_compare_exchange_strong(&pace->name, &seen, hash) || seen == hash)
            break;
    if (pace->count == FEW_CALLS)
        has_better_moments = true;
    return is_due(pace, 1, 2);
}

bool glance_is_due_at_frame(void)
{
    static struct pace pace = {.next = FIRST_FRAME};
    if (pace.count == FIRST_FRAME)
        has_better_moments = true;
    return is_due(&pace, 1, 2);
}

bool glance_is_due_at_growth(size_t new_pages)
{
    static struct pace pace = {.next = FIRST_PAGES};
    return !has_better_moments && is_due(&pace, new_pages, 1);
}

static void pass_over_next_call(void)
{
    inside_allocator = glance_awaits_own_call = true;
}

static void at_start_of_exit(void *unused)
{
    static bool has_glanced;
    (void)unused;
    if (!has_glanced)
        scan_before_teardown();
    has_glanced = true;
    pass_over_next_call();
}

/* exit first runs the destructors of its thread's variables, newest first. No hook comes earlier.
 */
void glance_before_teardown(void)
{
    if (!scan_is_wanted() || gettid() != getpid() || !next.__cxa_thread_atexit_impl)
        return;
    pass_over_next_call();
    next.__cxa_thread_atexit_impl(at_start_of_exit, NULL, &next);
    inside_allocator = glance_awaits_own_call = false;
}

int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *module)
{
    next_resolve();
    int result = next.__cxa_thread_atexit_impl(destroy, object, module);
    if (session_ready())
        glance_before_teardown();
    return result;
}
