/* The shape of each kind of event, and where its strings lie. */
#include "event.h"

#include <string.h>

const struct wire_shape wire_shapes[WIRE_KIND_LIMIT] = {
#define X(name, number, arguments, traits) [number] = {true, arguments, traits},
    WIRE_KINDS(X)
#undef X
};

bool wire_split_texts(const uint64_t *event, const char *text[2])
{
    const char *next = (const char *)(event + wire_fixed_words(*event));
    const char *end = (const char *)(event + wire_words_of(*event));
    text[0] = text[1] = NULL;
    for (unsigned i = 0; i < 2; i++) {
        if (!(wire_texts_of(*event) & 1U << i))
            continue;
        const char *terminator = memchr(next, '\0', (size_t)(end - next));
        if (!terminator)
            return false;
        text[i] = next;
        next = terminator + 1;
    }
    return true;
}
