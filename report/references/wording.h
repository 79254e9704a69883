/* Puts objects, holders and causes into words. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "references/causes.h"

/* `Texture "wall.png"`, or with a count above 1, "12 Texture objects". */
char *words_for_objects(const struct holdings *holdings, uint32_t example, int64_t count);

/* "Entity", "the global g_cache", "a heap block": who holds it, without saying whether it lives. */
char *words_for_holder(const struct holdings *holdings, const struct hold *hold);

/* Where the holder was made, and where it ended. 0 if unknown. */
uint32_t holder_origin_stack(const struct holdings *holdings, const struct hold *hold);
uint32_t holder_end_stack(const struct holdings *holdings, const struct hold *hold);

char *cause_message(const struct holdings *holdings, const struct cause *cause);

/* What to check first. */
char *cause_advice(const struct holdings *holdings, const struct cause *cause);

#endif
