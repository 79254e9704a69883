/* Switches the copies of the linked library on and off. Each has a note that leads to its switch.
 */
#include "recorder/attach/attachment.h"

#include "recorder/entry.h"
#include "recorder/session.h"

#include <string.h>

static void set_switch(const struct link_map *image, const struct wire_recorder *recorder)
{
    size_t bytes;
    const uint8_t *note =
        image ? image_note(image, WIRE_NOTE_OWNER, WIRE_NOTE_SWITCH, &bytes) : NULL;
    int32_t distance;
    if (!note || bytes < sizeof distance)
        return;
    memcpy(&distance, note, sizeof distance);
    ((wire_library_switch *)(uintptr_t)(note + distance))(recorder);
}

void libraries_wake(void)
{
    for (const struct link_map *image = image_first(); image; image = image->l_next)
        set_switch(image, &entry_recorder);
}

void libraries_let_sleep(const void *code)
{
    set_switch(image_at(code), NULL);
    /* Another collector may have come in between. */
    if (!session_has_detached())
        set_switch(image_at(code), &entry_recorder);
}
