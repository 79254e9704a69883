/* Recording a process that was already running when the recorder came. See wire/attach.h. */
#ifndef RECORDER_ATTACHMENT_H
#define RECORDER_ATTACHMENT_H

#include "recorder/image.h"
#include "recorder/system.h"
#include "wire/attach.h"

EXPORTED extern struct wire_attachment track_attachment;

/* detours.c */

/* Lists the detours of the C library and the allocator. False if there is no room for them. */
bool detours_plan(void);

/*
 * Lists one, unless the function has one under another name. Gives what the hook must call in
 * place of the function, which works once the collector has written the stubs.
 */
void *detour_add(const struct link_map *image, const char *name, void *hook, bool is_vital);

/* Lists a probe's jump. True if the collector will write it, since the function may be running. */
bool detours_note_jump(uintptr_t address, const void *target);

/* door.c */

enum { DOOR_ARENA, DOOR_BOARD, DOOR_FILES };

/* Gets the collector's descriptors through a socket. Those that do not come are -1. */
void door_receive(struct wire_visit *visit, int files[DOOR_FILES]);

/* libraries.c */

/* Makes every copy of the linked library send its events. Needs the loader's lock. */
void libraries_wake(void);

/* Makes the copy that has this code stop, since nothing is recorded any more. */
void libraries_let_sleep(const void *code);

static inline void visit_set_outcome(struct wire_visit *visit, enum wire_outcome outcome)
{
    visit->state = visit->state / WIRE_OUTCOMES * WIRE_OUTCOMES + outcome;
}

#endif
