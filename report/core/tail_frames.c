/* Searches the record's tail calls for the one way from a call to the next frame. */
#include "core/tail_frames.h"

#include "core/tail_frames.sql.h"

#include <string.h>

struct jump {
    int64_t address;
    bool allocates;
};

struct branch {
    char *callee;
    GArray *jumps; /* by which the callee may leave */
};

struct tail_frames {
    GHashTable *branches; /* by address */
    bool is_probed;       /* a stack then also starts above functions of the program's own */
};

struct search {
    const struct tail_frames *tails;
    const char *inner;
    int64_t path[MOST_TAIL_CALLS], *found;
    size_t length;
    unsigned ways;
};

static void free_branch(void *data)
{
    struct branch *branch = data;
    g_free(branch->callee);
    g_array_unref(branch->jumps);
    g_free(branch);
}

static const struct branch *branch_at(const struct tail_frames *tails, int64_t address)
{
    return g_hash_table_lookup(tails->branches, GSIZE_TO_POINTER(address));
}

struct tail_frames *tail_frames_new(struct record *record)
{
    struct tail_frames *tails = g_new0(struct tail_frames, 1);
    tails->branches = g_hash_table_new_full(NULL, NULL, NULL, free_branch);
    EACH_ROW (row, sql_branches(record)) {
        struct branch branch = {g_strdup(row->callee),
                                g_array_new(FALSE, FALSE, sizeof(struct jump))};
        g_hash_table_insert(tails->branches, GSIZE_TO_POINTER(row->address),
                            g_memdup2(&branch, sizeof branch));
    }
    EACH_ROW (row, sql_tail_calls(record)) {
        const struct branch *branch = branch_at(tails, row->address);
        if (branch)
            g_array_append_val(branch->jumps, ((struct jump){row->jump, row->allocates}));
    }
    tails->is_probed = sql_probed(record) != NULL;
    return tails;
}

void tail_frames_free(struct tail_frames *tails)
{
    g_hash_table_unref(tails->branches);
    g_free(tails);
}

static void follow(struct search *search, const struct branch *from, size_t depth)
{
    for (unsigned i = 0; i < from->jumps->len && search->ways < 2; i++) {
        struct jump jump = g_array_index(from->jumps, struct jump, i);
        const struct branch *next = branch_at(search->tails, jump.address);
        search->path[depth] = jump.address;
        /* A jump to another module, or through a pointer, may have gone anywhere. */
        bool arrives = !search->inner ? jump.allocates
                       : next         ? g_strcmp0(next->callee, search->inner) == 0
                                      : !jump.allocates;
        if (arrives) {
            search->ways++;
            search->length = depth + 1;
            memcpy(search->found, search->path, sizeof search->path);
        } else if (next && depth + 1 < MOST_TAIL_CALLS) {
            follow(search, next, depth + 1);
        }
    }
}

size_t tail_frames_between(const struct tail_frames *tails, int64_t address, const char *inner,
                           int64_t jumps[MOST_TAIL_CALLS])
{
    const struct branch *call = branch_at(tails, address);
    if (!call || (inner ? g_strcmp0(call->callee, inner) == 0 : tails->is_probed))
        return 0;
    struct search search = {tails, inner, .found = jumps};
    follow(&search, call, 0);
    return search.ways == 1 ? search.length : 0;
}
