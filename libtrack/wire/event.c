/* The shape of each kind of event. */
#include "event.h"

const struct wire_shape wire_shapes[WIRE_KIND_LIMIT] = {
#define X(name, number, arguments, traits) [number] = {true, arguments, traits},
    WIRE_KINDS(X)
#undef X
};
