/* What the linked library calls. */
#ifndef RECORDER_ENTRY_H
#define RECORDER_ENTRY_H

#include "wire/recorder.h"

extern const struct wire_recorder entry_recorder;

#endif
