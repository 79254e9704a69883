/* Names probed objects and tells the model about them, as annotations would. */
#ifndef COLLECTOR_LIVES_H
#define COLLECTOR_LIVES_H

#include "probes/model.h"

/* Sends an object event with the time, thread and scope of `cause`, which may be NULL. */
void lives_send(struct probed *probed, const struct event *cause, enum wire_kind kind,
                stack_id stack, const uint64_t arguments[3], const char *text);
#define LIVES_SEND(probed, cause, kind, stack, text, ...) \
    lives_send(probed, cause, kind, stack, (const uint64_t[3]){__VA_ARGS__}, text)

/* An address names itself, so that the object can be found among heap blocks and holders. */
uint64_t lives_name(const struct probed *probed, const struct probe_type *type, uint64_t space,
                    uint64_t value);

/* Takes or releases references without a holder until it has so many. */
void lives_set_references(struct probed *probed, struct probed_object *object,
                          const struct event *cause, stack_id stack, uint32_t references);

/* Gives back the references that are left. The entry of a handle goes too. */
void lives_end(struct probed *probed, struct probed_object *object, const struct event *cause,
               stack_id stack);

#endif
