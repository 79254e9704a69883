/* The moment that a user names: NAME, NAME#3, NAME#-2, "start" or "end". */
#ifndef REPORT_CORE_MARKS_H
#define REPORT_CORE_MARKS_H

#include "core/context.h"

/* Each process counts its own marks. */
struct mark {
    uint32_t process;
    int64_t snapshot, epoch, number;
    bool is_thinned;
    int64_t earlier, later; /* the nearest numbers that were not thinned */
};

enum when { AT_MARK, AT_START, AT_END };

struct named_moment {
    enum when when;
    const char *name;  /* of the marks */
    const char *words; /* "menu#3", "end" */
    GArray *marks;     /* one for each process that has it; the caller frees them */
};

enum occurrence { LAST_OCCURRENCE = -1, FIRST_OCCURRENCE = 1 };

/* A bare name means `occurrence`, and NULL the end. */
bool marks_find(struct context *context, const char *text, enum occurrence occurrence,
                struct named_moment *moment, GError **error);

/* The name of the most marks, cycles first; NULL if no name occurs twice. */
const char *marks_usual_name(struct context *context);

#endif
