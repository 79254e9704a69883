/* What the library asks of the dynamic loader. No call leaves a dlerror behind. */
#ifndef API_LOADER_H
#define API_LOADER_H

#include "wire/recorder.h"

bool trk_is_static_program(void);

/* Whether this code was loaded with the program, as opposed to by dlopen. */
bool trk_is_linked_into_program(void);

/* The file that holds this code, or NULL if that is the program itself. */
const char *trk_own_file(void);

/* A recorder that was preloaded or that another copy of the library has loaded, or NULL. */
wire_recorder_entry *trk_find_recorder(void);

/* Gives NULL and says why on stderr if it cannot. */
wire_recorder_entry *trk_load_recorder(const char *path);

/* Whether one is loaded, as by `track attach`. Allocates nothing. */
bool trk_has_recorder(void);

#endif
