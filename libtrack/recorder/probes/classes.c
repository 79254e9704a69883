/* The table of classes: open addressing, where a place once taken keeps its class. */
#include "recorder/probes/classes.h"

enum { MOST_TRIES = 16 };

struct class classes[WIRE_MAX_CLASSES + 1];

uint16_t class_number_of(uint8_t type, uint64_t id)
{
    uint64_t key = mix(id) + mix(mix(type + 1U));
    for (size_t tries = 0; key && tries < MOST_TRIES; tries++) {
        uint16_t number = (uint16_t)(((key >> 32) + tries) % WIRE_MAX_CLASSES + 1);
        uint64_t owner = classes[number].key;
        if (!owner && atomic_compare_exchange_strong(&classes[number].key, &owner, key))
            return number;
        if (owner == key)
            return number;
    }
    return 0;
}
