/* What happened to each type and key. Functions on an object do nothing if it has no key. */
#ifndef COLLECTOR_ASSETS_H
#define COLLECTOR_ASSETS_H

#include "objects/model.h"

struct assets *assets_new(struct process *process);
void assets_free(struct assets *assets);
void assets_store(struct assets *assets);

/* Assets are counted, so that keys past the limit go with their last user. All take NULL. */
struct asset *asset_use(struct assets *assets, const char *type, const char *key);
struct asset *asset_share(struct asset *asset);
void asset_unuse(struct assets *assets, struct asset *asset);
const char *asset_key(const struct asset *asset);
const char *asset_lasting_key(struct assets *assets, struct asset *asset); /* a text of the run */

/* Gives the object its asset, if `key` is not NULL. It keeps that after the unload. */
void asset_loaded(struct assets *assets, struct object *object, const char *key,
                  const struct event *event);
void asset_unloaded(struct assets *assets, struct object *object, const struct event *event);

/* Its size, parent or keeping changed. */
void asset_updated(struct assets *assets, const struct object *object, int64_t time_ns);

/* Called while the object still has its old state. */
void asset_state_changes(struct assets *assets, const struct object *object,
                         const struct event *event);
void asset_used(struct assets *assets, const struct object *object, int64_t time_ns);
void asset_prefetched(struct assets *assets, const struct object *object, uint64_t priority);
void asset_depends(struct assets *assets, const struct object *object, const struct object *needed);
void asset_emptied(struct assets *assets, const struct object *object);

/* These two need an asset. */
void asset_taken(struct assets *assets, const struct object *object, stack_id stack);
void asset_released(struct assets *assets, struct asset *asset);

#endif
