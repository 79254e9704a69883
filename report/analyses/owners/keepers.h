/* Every path that keeps some groups alive. */
#ifndef REPORT_OWNERS_KEEPERS_H
#define REPORT_OWNERS_KEEPERS_H

#include "analyses/owners/contents.h"
#include "analyses/owners/path.h"

/* One path, and what of the subject it leads to. */
struct keeper {
    GArray *path;
    const char *words;
    GPtrArray *groups;
    struct content content;
    int64_t bytes;      /* what would be freed if it let go */
    int64_t held_bytes; /* with what other owners keep too */
    const struct viz_frame *filled_at;
    int64_t pointers; /* of a further owner or an onlooker: at most so many of `content` are its */
    bool is_expired, is_shared;
    GPtrArray *onlookers; /* struct keeper */
};

/* Gives struct keeper, most bytes first. The caller frees the array. */
GPtrArray *keepers_of(const struct heap_tree *heap, const GPtrArray *groups);

enum keepers_of_what {
    OF_THE_SUBJECT,
    OF_ITS_BLOCKS,  /* those in which annotated objects lie */
    OF_LIKE_BLOCKS, /* which have the subject among them */
};

/*
 * Adds up to `limit` as a tree for people. For programs they go into the list `owners`, but those
 * that own nothing into `expired`.
 */
void keepers_show(const struct heap_tree *heap, const GPtrArray *keepers, unsigned limit,
                  enum keepers_of_what what, struct viz_node *parent, struct viz_node *owners,
                  struct viz_node *expired);

/* The members that every entry of `owners` has. Gives the entry. */
struct viz_node *keeper_show_entry(const GArray *path, const struct content *content, int64_t bytes,
                                   int64_t held_bytes, struct viz_node *list);

#endif
