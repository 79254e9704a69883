/* The stair-steps of a record, one for each cause. docs/internals/stairs.md explains the tests. */
#ifndef REPORT_STAIRS_STAIRS_H
#define REPORT_STAIRS_STAIRS_H

#include "finders/stairs/sources.h"
#include "findings/finding.h"

#include <math.h>

/* Why the line of a stair may be innocent. */
enum blame_doubt {
    DOUBT_NONE,
    DOUBT_SHARED_LINE, /* it also serves callers that do no harm */
    DOUBT_RECYCLED,    /* it may only be where a pool runs out of free slots */
};

/* What grows at one line. */
struct stair {
    const struct timeline *timeline;
    const struct viz_frame *site;
    enum blame_doubt doubt;
    GPtrArray *sources; /* of one matter; the one that keeps most is first */
    struct staircase *staircase;
    enum strength strength; /* the best of its own and its followers' that the record allows */
    bool is_filling;        /* it is dropped, with its followers */
    GPtrArray *followers;   /* stairs that grow because this one does */
};

struct stairs {
    GPtrArray *timelines;
    GPtrArray *sources; /* arrays of them, which the stairs point into */
    GPtrArray *all;     /* struct stair, the most bytes first */
};

struct stairs *stairs_find(struct context *context);
void stairs_free(struct stairs *stairs);

/* The same for timelines and sources from elsewhere than the record. It takes over both. */
typedef GPtrArray *source_loader(struct context *context, const struct timeline *timeline);
struct stairs *stairs_find_along(struct context *context, GPtrArray *timelines,
                                 source_loader *load);

/* Whether the timeline is long enough for a warning. */
bool stairs_can_judge(const struct context *context, const struct timeline *timeline);

/* Whether some marks are, or the windows of the process with the largest heap. */
bool stairs_were_judged(const struct context *context, const struct stairs *stairs);

/* Why the record could not show a stair-step as an error, or NULL if it could. */
char *stairs_limitation(const struct context *context, const struct stairs *stairs);

/* Adds the findings, but of those without marks only `most_unmarked`, and then no slight ones. */
void stairs_report(struct context *context, const struct stairs *stairs, double most_unmarked,
                   struct findings *findings);

static inline const struct stair_source *stair_source(const struct stair *stair)
{
    return stair->sources->pdata[0];
}

/* The stair itself, and from 1 on its followers. */
static inline const struct stair *stair_part(const struct stair *stair, unsigned index)
{
    return index ? stair->followers->pdata[index - 1] : stair;
}

/* How much of `gained`, a part of the staircase's, comes with each cycle or window. */
static inline double stair_pace(const struct stair *stair, int64_t gained)
{
    const struct staircase *staircase = stair->staircase;
    return (double)gained / (staircase->judged - staircase->verdict.began + 1) /
           (double)stair->timeline->stride;
}

static inline int64_t stair_bytes_pace(const struct stair *stair)
{
    return llround(stair_pace(stair, amount_size(stair->staircase->gained)));
}

/* The same few things get larger, as a vector's buffer does. */
static inline bool stair_is_swelling(const struct stair *stair)
{
    const struct staircase *staircase = stair->staircase;
    return staircase->is_turnover && staircase->gained.count * 2 < staircase->steps;
}

/* The number of the cycle or window of its first step. */
static inline int64_t stair_began(const struct stair *stair)
{
    const struct staircase *staircase = stair->staircase;
    bool was_growing = staircase->verdict.began == 2 && staircase->live[1].count > 0;
    return was_growing
               ? 2
               : timeline_waypoint(stair->timeline, staircase->verdict.began - 1)->number + 1;
}

/* Between the files of this folder */

/* Appends the stairs of one timeline, with no followers yet. */
void stairs_search(struct context *context, const struct timeline *timeline,
                   const GPtrArray *sources, GPtrArray *found);

/* Of the stairs from `first` on, marks those that are no more than a loop filling something. */
void stairs_mark_filling(const struct timeline *timeline, const GPtrArray *sources,
                         GPtrArray *found, unsigned first);

/* Of the stairs from `first` on, settles those of a container's storage by its contents. */
void stairs_judge_storage(struct context *context, const GPtrArray *sources, GPtrArray *found,
                          unsigned first);

/* 0 if the source allocates at the stair's line in the same call, and more the further from it. */
enum { STAIR_FAR = 100 };
unsigned stair_distance_to(struct context *context, const struct stair *stair,
                           const struct stair_source *source);

/* Whether `other` is what code without source lines keeps for each of the things in `leader`. */
bool stair_is_hidden_part(struct context *context, const struct stair *leader,
                          const struct stair *other);

/* Uneven growth without marks, inside such code, that is a tiny share of the heap. */
bool stair_is_slight(struct context *context, const struct stair *stair);

/* Whether `other` is memory of a script engine, and `leader` the references that keep it. */
bool stair_is_script_memory(struct context *context, const struct stair *leader,
                            const struct stair *other);

/* Moves each stair that another explains into that one's followers. */
void stairs_fold(struct context *context, GPtrArray *stairs);
void stair_free(void *stair);

enum shown_holders { HOLDERS_LEFT_OUT, HOLDERS_FOR_PROGRAMS, HOLDERS_FOR_ALL };

/* The growth, a chart, the holders, the other stacks and the followers. */
void stair_show(struct context *context, const struct stair *stair, enum shown_holders holders,
                struct viz_node *details);

/*
 * For references without a holder: whether some line took about as many as piled up. `leader` is
 * the stair of the objects that they keep, or else `stair` again.
 */
bool stair_has_close_suspect(struct context *context, const struct stair *stair,
                             const struct stair *leader);

/* For references without a holder: gives the finding a stack, a site and maybe suspects. */
void stair_name_suspects(struct context *context, const struct stair *stair,
                         const struct stair *leader, struct finding *finding);

#endif
