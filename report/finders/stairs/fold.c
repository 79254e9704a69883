/*
 * Folds stairs of one cause: an object grows with its memory, its parts and the list it is in. The
 * stair that is reported is the leader, and the others follow it. A keeper is what holds a stair.
 */
#include "finders/stairs/stairs.h"

#include "core/site.h"
#include "core/stack_lines.h"
#include "finders/stairs/fold.sql.h"

/* Comparing stairs takes the square of their number, so only the largest may lead. */
enum { MOST_LEADERS = 200, MOST_KEEPER_QUERIES = 32 };

/* Chosen: how far apart the lines of one cause may be, in most functions and in the main loop. */
enum { NEAR_LINES = 15, ADJACENT_LINES = 3 };

/* As in xrealloc, table_grow and table_insert. */
enum { LINES_OF_AN_INSERT = 3 };

/* The link of a doubly linked list: next, previous and the item. */
enum { LARGEST_LINK = 3 * sizeof(void *) };

static bool same_function(const struct viz_frame *a, const struct viz_frame *b)
{
    return a->function && !g_strcmp0(a->function, b->function) && !g_strcmp0(a->file, b->file);
}

/* The frame of `other` that is in the same call of the same function as `frame` of `stack`. */
static const struct viz_frame *in_same_call(const struct viz_stack *stack,
                                            const struct viz_frame *frame,
                                            const struct viz_stack *other)
{
    for (size_t outer = 1; outer <= stack->count && outer <= other->count; outer++) {
        const struct viz_frame *own = stack->frames[stack->count - outer];
        const struct viz_frame *theirs = other->frames[other->count - outer];
        if (own == frame)
            return own == theirs || same_function(own, theirs) ? theirs : NULL;
        if (own != theirs)
            break;
    }
    return NULL;
}

/* The main loop does many unrelated things, so there only neighbouring lines belong together. */
static unsigned reach_of(struct context *context, const struct stair *leader,
                         const struct viz_frame *frame)
{
    const struct viz_stack *mark = context_stack(context, leader->timeline->mark_stack);
    bool is_loop = g_strcmp0(frame->function, "main") == 0;
    for (size_t i = 0; i < mark->count; i++)
        is_loop |= same_function(frame, mark->frames[i]);
    return is_loop ? ADJACENT_LINES : NEAR_LINES;
}

/* Memory behind an object or a pool, or a container of what is made next to it. */
static bool may_be_nearby_part(const struct stair *leader, const struct stair *other)
{
    enum matter own = stair_source(leader)->matter, theirs = stair_source(other)->matter;
    if (other->staircase->is_turnover && !leader->staircase->is_turnover)
        return matter_is_block(theirs);
    /* Without marks the record forgets who held a reference that came back. */
    if (own == MATTER_OBJECTS && theirs == MATTER_REFERENCES)
        return !other->timeline->has_marks;
    return matter_is_block(theirs) && (own == MATTER_OBJECTS || own == MATTER_POOL) && own < theirs;
}

static bool is_made_with(struct context *context, const struct stair *leader,
                         const struct stair *other)
{
    const struct viz_stack *stack = context_stack(context, stair_source(leader)->stack);
    const struct viz_stack *theirs = context_stack(context, stair_source(other)->stack);
    const struct viz_frame *lines[] = {leader->site, site_of(stack)};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const struct viz_frame *line = lines[i] ? in_same_call(stack, lines[i], theirs) : NULL;
        if (!line)
            continue;
        /* Two stairs of one matter at one line were kept apart on purpose. */
        if (line == lines[i])
            return other->site == leader->site
                       ? stair_source(leader)->matter != stair_source(other)->matter
                       : line == leader->site;
        unsigned distance = MAX(line->line, lines[i]->line) - MIN(line->line, lines[i]->line);
        if (may_be_nearby_part(leader, other) && distance <= reach_of(context, leader, line))
            return true;
    }
    return false;
}

unsigned stair_distance_to(struct context *context, const struct stair *stair,
                           const struct stair_source *source)
{
    unsigned nearest = STAIR_FAR;
    const struct viz_stack *theirs = context_stack(context, source->stack);
    EACH_POINTER (const struct stair_source, own, stair->sources) {
        const struct viz_stack *stack = context_stack(context, own->stack);
        const struct viz_frame *lines[LINES_OF_AN_INSERT];
        size_t count = site_lines(stack, false, lines, G_N_ELEMENTS(lines));
        for (size_t i = 0; i < count; i++) {
            const struct viz_frame *line = in_same_call(stack, lines[i], theirs);
            unsigned reach = line ? reach_of(context, stair, line) : 0;
            /* Further out than its own line, only a function that has both is telling. */
            if (line && (i == 0 || (line != lines[i] && reach == NEAR_LINES)) &&
                MAX(line->line, lines[i]->line) - MIN(line->line, lines[i]->line) <= reach)
                nearest = MIN(nearest, (unsigned)i * 2 + (line != lines[i]));
        }
    }
    return nearest;
}

/* One block for each object, from a caller of its constructor: `new T`, or malloc before init(). */
static bool is_memory_of(struct context *context, const struct stair *objects,
                         const struct stair *blocks)
{
    const struct stair_source *own = stair_source(objects), *theirs = stair_source(blocks);
    if (own->matter != MATTER_OBJECTS || !matter_is_block(theirs->matter) ||
        own->total_count != theirs->total_count)
        return false;
    const struct viz_stack *made = context_stack(context, own->stack);
    const struct viz_stack *allocated = context_stack(context, theirs->stack);
    const struct viz_frame *lines[] = {site_of(allocated), site_of_memory(allocated), blocks->site};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const struct viz_frame *call = lines[i] ? in_same_call(allocated, lines[i], made) : NULL;
        if (call && call->line >= lines[i]->line &&
            call->line - lines[i]->line <= reach_of(context, objects, call))
            return true;
    }
    return false;
}

/* The outermost frames in which two stacks differ, or their last if none do. */
struct parting {
    const struct viz_frame *first, *second;
};

static struct parting parting_of(struct context *context, int64_t first, int64_t second)
{
    const struct viz_stack *a = context_stack(context, first), *b = context_stack(context, second);
    struct parting parting = {0};
    for (size_t outer = 1; outer <= MIN(a->count, b->count) && parting.first == parting.second;
         outer++)
        parting = (struct parting){a->frames[a->count - outer], b->frames[b->count - outer]};
    return parting;
}

static bool is_in_order(const struct viz_frame *earlier, const struct viz_frame *later,
                        unsigned reach)
{
    return earlier && same_function(earlier, later) &&
           (frame_owner(earlier) >= OWNER_LIBRARY ||
            (earlier->line <= later->line && later->line - earlier->line <= reach));
}

/*
 * After a tidy teardown no scan can see that a record pointed to its parts. But they are made
 * together, in step, and the parts are freed just before it. A list's link may be made afterwards.
 */
static bool is_record_of(struct context *context, const struct stair *record,
                         const struct stair *part)
{
    const struct stair_source *own = stair_source(record), *theirs = stair_source(part);
    const struct staircase *a = record->staircase, *b = part->staircase;
    if (own->matter != MATTER_HEAP || theirs->matter != MATTER_HEAP || record->site == part->site ||
        a->is_turnover || b->is_turnover || a->steps != b->steps || a->gained.count <= 0 ||
        b->gained.count % a->gained.count ||
        a->gained.bytes % (a->gained.count * (int64_t)sizeof(void *)))
        return false;
    struct parting freed = parting_of(context, theirs->end_stack, own->end_stack);
    struct parting made = parting_of(context, own->stack, theirs->stack);
    if (!made.first || freed.first == freed.second ||
        !is_in_order(freed.first, freed.second, NEAR_LINES))
        return false;
    /* Two functions that the main loop calls are two causes. */
    unsigned reach = reach_of(context, record, made.first);
    if (reach == ADJACENT_LINES && made.first != record->site && made.second != part->site)
        return false;
    return is_in_order(made.first, made.second, reach) ||
           (a->gained.bytes / a->gained.count <= LARGEST_LINK &&
            is_in_order(made.second, made.first, reach));
}

/* `keeper` is a row of object_site if the stair is of objects, and else a stack. */
static bool is_keeper(const struct stair *stair, int64_t keeper)
{
    for (unsigned i = 0; keeper && i < stair->sources->len; i++) {
        const struct stair_source *source = stair->sources->pdata[i];
        if (keeper == (matter_is_block(source->matter) ? source->stack : source->id))
            return true;
    }
    return false;
}

/* What holds most of the stair: the site of some objects, or the stack of some blocks, or 0. */
static int64_t keeper_of(struct context *context, const struct stair *stair)
{
    const struct stair_source *source = stair_source(stair);
    const struct object_keeper_row *row =
        matter_is_block(source->matter)    ? sql_block_keeper(context->record, source->id)
        : source->matter == MATTER_OBJECTS ? sql_object_keeper(context->record, source->id)
                                           : sql_reference_keeper(context->record, source->id);
    return row ? row->keeper : 0;
}

/*
 * A line does not explain all that it calls if it is only a doubtful stair's outer line, or if it
 * runs a library, such as an interpreter, that calls back.
 */
static bool would_swallow(struct context *context, const struct stair *leader,
                          const struct stair *other)
{
    const struct viz_stack *theirs = context_stack(context, stair_source(other)->stack);
    bool is_outer = leader->site != site_of(context_stack(context, stair_source(leader)->stack));
    bool has_passed_site = false, is_called_back = false;
    for (size_t i = 0; leader->site && i < theirs->count && theirs->frames[i] != leader->site;
         i++) {
        is_called_back |= has_passed_site && theirs->frames[i]->module != leader->site->module &&
                          frame_owner(theirs->frames[i]) >= OWNER_LIBRARY;
        has_passed_site |= theirs->frames[i] == other->site;
    }
    return (is_outer && leader->strength < other->strength) ||
           (is_called_back && stack_has(theirs, leader->site));
}

static bool explains(struct context *context, const struct stair *leader, const struct stair *other,
                     int64_t keeper)
{
    const struct stair_source *own = stair_source(leader), *theirs = stair_source(other);
    if (leader == other || leader->timeline->process != other->timeline->process)
        return false;
    bool can_keep = matter_is_block(theirs->matter)
                        ? own->matter == MATTER_HEAP && !leader->staircase->is_turnover
                        : own->matter == MATTER_OBJECTS;
    if ((can_keep && is_keeper(leader, keeper)) || is_record_of(context, leader, other) ||
        is_memory_of(context, leader, other) || stair_is_hidden_part(context, leader, other) ||
        stair_is_script_memory(context, leader, other))
        return true;
    /* References count by themselves only on objects that are alive anyway. */
    if (own->matter == MATTER_OBJECTS && theirs->matter == MATTER_REFERENCES &&
        own->type == theirs->type && !leader->staircase->is_turnover &&
        other->staircase->kept.count / 4 <= leader->staircase->kept.count)
        return true;
    if (own->matter == theirs->matter && would_swallow(context, leader, other))
        return false;
    return (own->matter <= theirs->matter || other->staircase->is_turnover) &&
           is_made_with(context, leader, other);
}

static void follow(struct stair *leader, struct stair *follower)
{
    leader->strength = MAX(leader->strength, follower->strength);
    g_ptr_array_add(leader->followers, follower);
    g_ptr_array_extend(leader->followers, follower->followers, NULL, NULL);
    g_free(g_ptr_array_steal(follower->followers, NULL));
}

static struct stair *find_leader(struct context *context, const GPtrArray *stairs,
                                 const struct stair *stair, int64_t keeper)
{
    struct stair *best = NULL;
    for (unsigned i = 0; i < stairs->len && i < MOST_LEADERS; i++) {
        struct stair *leader = stairs->pdata[i];
        if ((!best || stair_source(leader)->matter < stair_source(best)->matter) &&
            explains(context, leader, stair, keeper))
            best = leader;
    }
    return best;
}

/* Blocks go first, since the stair that they follow may itself come to follow another. */
void stairs_fold(struct context *context, GPtrArray *stairs)
{
    unsigned objects = 0, queries = 0;
    for (unsigned i = 0; i < stairs->len; i++)
        objects += stair_source(stairs->pdata[i])->matter == MATTER_OBJECTS;
    for (int matter = MATTERS - 1; matter >= 0; matter--) {
        bool may_be_held = !matter_is_block(matter) && objects > (matter == MATTER_OBJECTS);
        for (unsigned i = stairs->len; i-- > 0;) {
            struct stair *stair = stairs->pdata[i];
            if (stair_source(stair)->matter != (enum matter)matter)
                continue;
            bool asks = matter == MATTER_HEAP || (may_be_held && queries++ < MOST_KEEPER_QUERIES);
            int64_t keeper = asks ? keeper_of(context, stair) : 0;
            struct stair *leader = find_leader(context, stairs, stair, keeper);
            if (leader)
                follow(leader, g_ptr_array_steal_index(stairs, i));
        }
    }
}
