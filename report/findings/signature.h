/* Names for causes that survive rebuilds: "unreleased:spawner.c:spawn:Texture". */
#ifndef REPORT_SIGNATURE_H
#define REPORT_SIGNATURE_H

#include "findings/finding.h"

/* Signs every finding. Further lines that would share a signature get "#2", "#3", in line order. */
void signatures_assign(GPtrArray *findings);

/* The signature, without a number, if the site's caller were the site; NULL if it has none. */
char *signature_at_caller(const struct finding *finding);

/* The signature without such a number, which changes when one of those lines is fixed. */
char *signature_family(const char *signature);

/* "spawner.c:spawn": a frame's part of a signature, also for matching sites between builds. */
char *signature_of_frame(const struct viz_frame *frame);

#endif
