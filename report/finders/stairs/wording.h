/* Puts a stair into words. */
#ifndef REPORT_STAIRS_WORDING_H
#define REPORT_STAIRS_WORDING_H

#include "finders/stairs/stairs.h"

/* "3 objects of type Texture", "0.33 blocks". */
char *stair_amount_words(const struct stair *stair, double count);

char *stair_message(const struct stair *stair);

/* For blocks whose type is known. Unless `is_counted`, the stair does not count its instances. */
char *stair_message_about(const struct stair *stair, const char *type, bool is_counted);

/* The advice on a sure stair begins with this, unless its holder is known. */
extern const char stair_remedy[];

char *stair_advice(const struct context *context, const struct stair *stair);

#endif
