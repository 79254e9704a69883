/* Puts a stair into words. */
#ifndef REPORT_STAIRS_WORDING_H
#define REPORT_STAIRS_WORDING_H

#include "finders/stairs/stairs.h"

/* "3 objects of type Texture", "0.33 blocks". */
char *stair_amount_words(const struct stair *stair, double count);

char *stair_message(const struct stair *stair);
char *stair_advice(const struct context *context, const struct stair *stair);

#endif
