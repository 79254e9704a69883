/* The library's hashes. track_id shows them, so every release must give the same values. */
#ifndef API_HASH_H
#define API_HASH_H

#include <stdint.h>

/* The SplitMix64 finalizer: one to one, and each input bit reaches every output bit. */
static inline uint64_t hash_number(uint64_t number)
{
    number = (number ^ number >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    number = (number ^ number >> 27) * UINT64_C(0x94d049bb133111eb);
    return number ^ number >> 31;
}

/* FNV-1a. */
static inline uint64_t hash_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
