/* Compares the memory around an object before and after a retain. */
#include "recorder/probes/counters.h"

#include "recorder/probes/entry.h"

#include <errno.h>

/* A header with the count may come before the address that the program passes around. */
enum { HALVES_BEFORE = 32, HALVES = HALVES_BEFORE + 512, PATIENT_ATTEMPTS = 2 };

struct counter counters[WIRE_MAX_TYPES];
_Atomic uint64_t counter_pages[COUNTER_KNOWN_PAGES];

/* One lesson at a time is enough. A retain that throws leaves this taken, and ends the lessons. */
static const void *_Atomic watched_call;
static uint16_t before[HALVES];

static bool is_readable(uint64_t address)
{
    int saved_errno = errno;
    bool readable = system_page_is_readable(address / COUNTER_PAGE_BYTES * COUNTER_PAGE_BYTES);
    errno = saved_errno;
    return readable;
}

/* Gives 0 for what cannot be read. */
static void copy_around(uint64_t object, uint16_t *halves)
{
    uint64_t address = object - HALVES_BEFORE * sizeof *halves;
    bool readable = is_readable(address);
    for (size_t i = 0; i < HALVES; i++, address += sizeof *halves) {
        if (address % COUNTER_PAGE_BYTES == 0)
            readable = is_readable(address);
        halves[i] = readable ? *(const volatile uint16_t *)address : 0;
    }
}

void counter_look_before(void *data)
{
    const struct counter_lesson *lesson = data;
    const void *nobody = NULL;
    if (!counter_may_follow(lesson->object) || !is_readable(lesson->object)) {
        counters[lesson->counter].numbers++;
        return;
    }
    counters[lesson->counter].attempts++;
    if (atomic_compare_exchange_strong(&watched_call, &nobody, lesson->call))
        copy_around(lesson->object, before);
}

void counter_look_after(void *data)
{
    const struct counter_lesson *lesson = data;
    if (watched_call != lesson->call)
        return;
    static uint16_t after[HALVES];
    copy_around(lesson->object, after);
    size_t risers = 0, nearest = 0;
    for (size_t i = 0; i < HALVES; i++) {
        if (after[i] != before[i] + 1)
            continue;
        if (!risers++ || nearest < HALVES_BEFORE)
            nearest = i;
    }
    /* Several may rise by chance. If they keep doing so, the later ones are statistics. */
    struct counter *counter = &counters[lesson->counter];
    if (!counter->is_known && (risers == 1 || (risers && counter->attempts > PATIENT_ATTEMPTS))) {
        counter->offset = ((int)nearest - HALVES_BEFORE) * (int)sizeof *after;
        counter->is_known = true;
    }
    watched_call = NULL;
}

struct reading {
    uint64_t address;
    bool is_readable;
};

static void try_reading(void *data)
{
    struct reading *reading = data;
    reading->is_readable = is_readable(reading->address);
}

bool counter_read_slowly(uint64_t address, uint64_t *value)
{
    struct reading reading = {address, false};
    call_saving_vectors(try_reading, &reading);
    if (!reading.is_readable)
        return false;
    uint64_t page = address / COUNTER_PAGE_BYTES;
    counter_pages[page % COUNTER_KNOWN_PAGES] = page;
    *value = *(const volatile uint16_t *)address;
    return true;
}
