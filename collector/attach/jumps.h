/* Writes the jumps that hook a running process, and takes them out, with all its threads stopped.
 */
#ifndef COLLECTOR_ATTACH_JUMPS_H
#define COLLECTOR_ATTACH_JUMPS_H

#include "attach/target.h"

/* Appends to `missed` the addresses of the probes' jumps that could not be written. */
bool jumps_write(struct target *target, GArray *missed, GError **error);

/* Also stops the recording. False if the threads could not be stopped. */
bool jumps_remove(struct target *target);

/* Whether a recorder that is loaded already is free for us. Changes nothing. */
bool jumps_check_recorder(struct target *target, GError **error);

/* Prepares such a recorder for another collector. */
bool jumps_clear_away(struct target *target, GError **error);

#endif
