/* Turns the stamps of events into nanoseconds since the run began. */
#ifndef COLLECTOR_CLOCK_H
#define COLLECTOR_CLOCK_H

#include <stdint.h>

/* Stamps may count processor cycles, so their rate is learned as the run goes on. */
struct clock {
    uint64_t first_stamp, first_ns;
    uint64_t stamp;
    int64_t now_ns;     /* at `stamp` */
    int64_t earlier_ns; /* at the reading before */
    double ns_per_stamp;
};

static inline void clock_set(struct clock *clock, uint64_t stamp, uint64_t monotonic_ns)
{
    if (!clock->first_ns)
        *clock = (struct clock){.first_stamp = stamp, .first_ns = monotonic_ns};
    clock->stamp = stamp;
    clock->earlier_ns = clock->now_ns;
    clock->now_ns = (int64_t)(monotonic_ns - clock->first_ns);
    if (stamp > clock->first_stamp)
        clock->ns_per_stamp = (double)clock->now_ns / (double)(stamp - clock->first_stamp);
}

static inline int64_t clock_time(const struct clock *clock, uint64_t stamp)
{
    if (stamp <= clock->first_stamp)
        return 0;
    if (stamp >= clock->stamp)
        return clock->now_ns;
    return clock->now_ns - (int64_t)((double)(clock->stamp - stamp) * clock->ns_per_stamp);
}

#endif
