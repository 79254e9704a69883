/* The objects that came and went in each frame, and from where. */
#ifndef COLLECTOR_OBJECT_FRAMES_H
#define COLLECTOR_OBJECT_FRAMES_H

#include "objects/model.h"

struct object_frames *object_frames_new(struct objects *objects);
void object_frames_free(struct object_frames *frames);

void object_frames_count(struct object_frames *frames, enum frame_action action,
                         const struct object *object, stack_id stack);

/* An object's bytes changed, by a wrapping difference. */
void object_frames_resize(struct object_frames *frames, const struct object *object,
                          uint64_t change);

void object_frames_store(struct object_frames *frames, const struct snapshot *snapshot);

#endif
