/*
 * How the linked library reaches the one recorder of its process.
 *
 * Programs carry copies of libtrack.a from any release, so all of this is fixed for ever, with the
 * numbers and arguments of the kinds that the library sends, `track collect` (see api/spawn.c) and
 * the section libtrack_text. wire_recorder may grow at its end. wire_call may too, but only a new
 * kind may read what is added. The recorder reports a kind that it does not know as a gap.
 */
#ifndef WIRE_RECORDER_H
#define WIRE_RECORDER_H

#include "kinds.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where the collector is; `track run` and `track collect` provide the value. */
#define WIRE_COLLECTOR_VARIABLE "TRACK_COLLECTOR"

struct wire_call {
    uint64_t argument[4];
    const char *text[2]; /* may be NULL; read only for kinds with WIRE_TEXT */
};
_Static_assert(WIRE_MAX_ARGUMENTS == 4, "further arguments must follow the texts");

struct wire_recorder {
    size_t size;
    /*
     * Sends one event and keeps errno. The stack starts at the caller of the function whose
     * __builtin_frame_address(0) is `frame`, and that function must still be running.
     * Safe on any thread and in signal handlers.
     */
    void (*send)(enum wire_kind kind, const struct wire_call *call, const void *frame);
    bool (*is_recording)(void);
    bool (*sees_heap)(void); /* if not, the library may send block events itself */
    /* LeakSanitizer's check on request. True if blocks are lost. Since 0.2. */
    bool (*check_leaks)(bool is_final, const void *frame);
};

#define WIRE_RECORDER_FILE "libtrack-recorder.so"

/*
 * Exported by the track command, whose own heap is not recorded: a bool that says whether it is a
 * gate, and so answers for the programs that it records.
 */
#define WIRE_COMMAND_SYMBOL "track_command_is_gate"

/* Exported by the recorder under this name. Gives NULL if no collector can be reached. */
#define WIRE_RECORDER_SYMBOL "track_recorder_v1"
typedef const struct wire_recorder *wire_recorder_entry(void);

/*
 * Each copy of the library has an ELF note that holds the 32-bit distance to such a function. A
 * recorder that comes later calls it with itself, and with NULL once it has stopped.
 */
#define WIRE_NOTE_OWNER "libtrack"
#define WIRE_NOTE_SWITCH 1
typedef void wire_library_switch(const struct wire_recorder *recorder);

#endif
