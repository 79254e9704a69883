/* The environment that makes a new program record. Never allocates, so it is safe after vfork. */
#ifndef WIRE_ENVIRONMENT_H
#define WIRE_ENVIRONMENT_H

#include "program.h"

struct wire_launch {
    const char *recorder;  /* the path to preload */
    const char *collector; /* the value of TRACK_COLLECTOR */
    enum wire_program program;
};

/* The value of a variable in `environment`, which may be NULL. */
const char *wire_environment_get(char *const *environment, const char *name);

/* How many pointers of room wire_environment_build needs; 1 if nothing has to change. */
size_t wire_environment_room(char *const *environment, const struct wire_launch *launch);

/* Gives `environment` itself, or a changed copy in `room`. A collector already named stays. */
char *const *wire_environment_build(char *const *environment, const struct wire_launch *launch,
                                    char **room, size_t room_size);

#endif
