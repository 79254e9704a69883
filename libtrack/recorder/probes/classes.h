/* Numbers the classes of probed objects, so that each one's name is asked for and sent once. */
#ifndef RECORDER_PROBES_CLASSES_H
#define RECORDER_PROBES_CLASSES_H

#include "recorder/session.h"
#include "recorder/system.h"
#include "wire/probe.h"

struct class
{
    _Atomic uint64_t key;
    /* The session's generation, since a forked child or a new module needs the name again. */
    _Atomic uint64_t announced_in;
};

extern struct class classes[WIRE_MAX_CLASSES + 1];

/* 0 if there is no room. Keeps to the general registers. */
uint16_t class_number_of(uint8_t type, uint64_t id);

ALWAYS_INLINE bool class_is_announced(uint16_t number)
{
    return number && classes[number].announced_in == *session.generation;
}

#endif
