/* Decides whether and how TRACK_OUTPUT starts a recording. */
#include "api/start.h"

#include "api/loader.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

size_t __sanitizer_get_allocated_size(const void *block)
    __attribute__((weak, visibility("default")));

void trk_complain(const char *what, const char *detail)
{
    dprintf(STDERR_FILENO, "track: %s%s%s; the program runs unrecorded\n", what, detail ? ": " : "",
            detail ? detail : "");
}

/* A sanitizer that replaces malloc refuses to start behind a preloaded library. */
static bool can_preload(const char *recorder)
{
    return !__sanitizer_get_allocated_size && !strpbrk(recorder, ": ") &&
           trk_is_linked_into_program();
}

wire_recorder_entry *trk_start_recording(void)
{
    const char *output = secure_getenv("TRACK_OUTPUT");
    if (!output || !*output)
        return NULL;
    if (trk_is_static_program()) {
        trk_complain("TRACK_OUTPUT cannot record a statically linked program", NULL);
        return NULL;
    }
    /* This is also what stops a restart that did not bring the recorder from looping. */
    const char *address = getenv(WIRE_COLLECTOR_VARIABLE);
    if (address && *address) {
        trk_complain(WIRE_COLLECTOR_VARIABLE " is set, but the recorder is not loaded", NULL);
        return NULL;
    }

    static struct collector collector;
    if (!trk_spawn_collector(output, &collector))
        return NULL;
    if (setenv(WIRE_COLLECTOR_VARIABLE, collector.address, 1) != 0) {
        trk_complain("cannot set " WIRE_COLLECTOR_VARIABLE, strerror(errno));
        return NULL;
    }
    if (can_preload(collector.recorder))
        trk_restart_with(collector.recorder);
    return trk_load_recorder(collector.recorder);
}
