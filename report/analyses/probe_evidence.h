/* What the probes of a run found out, for the analyses of references. */
#ifndef REPORT_PROBES_EVIDENCE_H
#define REPORT_PROBES_EVIDENCE_H

#include "core/context.h"

/* Whether a probe searched the process's memory for the holders of this type's objects. */
bool probes_found_holders(struct context *context, uint32_t process, const char *type);

/* A frame that a probe file calls `internal`, or NULL. */
const struct viz_frame *probes_internal_frame(struct context *context,
                                              const struct viz_stack *stack, bool with_libraries);

/* The tag of such an object is the script's "FILE:LINE", or NULL if no script made it. */
static inline bool probes_type_is_of_script(const char *type)
{
    return g_strcmp0(type, "Lua reference") == 0;
}

#endif
