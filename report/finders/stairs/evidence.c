/* Shows one stair: its figures, its chart and who holds what it keeps. */
#include "finders/stairs/stairs.h"

#include "analyses/block_holders.h"
#include "analyses/holdings/survivors.h"
#include "core/site.h"
#include "finders/stairs/wording.h"

enum { MOST_POINTS = 200, MOST_FOLLOWERS = 10 };

static void add_series(struct viz_node *chart, const struct stair *stair, bool in_bytes,
                       bool of_survivors)
{
    const struct staircase *staircase = stair->staircase;
    unsigned last = of_survivors ? staircase->judged : staircase->cycles;
    unsigned spacing = 1 + staircase->cycles / MOST_POINTS;
    struct amount survivors = {0};
    viz_chart_series(chart, of_survivors ? "kept to the end" : "live");
    for (unsigned i = 1; i <= last; i++) {
        amount_add(&survivors, staircase->survivors[i], 1);
        struct amount amount = of_survivors ? survivors : staircase->live[i];
        if ((last - i) % spacing == 0)
            viz_chart_point(chart, timeline_waypoint(stair->timeline, i)->number,
                            in_bytes ? amount_size(amount) : amount.count);
    }
}

static void show_chart(const struct stair *stair, struct viz_node *details)
{
    const struct staircase *staircase = stair->staircase;
    bool in_bytes = amount_size(staircase->gained) > 0;
    struct viz_axis x = {timeline_has_cycles(stair->timeline) ? "cycle" : "window", VIZ_COUNT};
    struct viz_axis y = {in_bytes ? "bytes" : matter_table[stair_source(stair)->matter].unit,
                         in_bytes ? VIZ_BYTES : VIZ_COUNT};
    struct viz_node *chart = viz_chart(details, "chart", NULL, VIZ_LINES, x, y);
    add_series(chart, stair, in_bytes, false);
    /* Other work at the same line can hide the steps. */
    if (!staircase->is_turnover && staircase->judged < staircase->cycles)
        add_series(chart, stair, in_bytes, true);
    viz_chart_marker(chart, (struct viz_marker){stair_began(stair), "began", VIZ_GUILTY});
}

static void show_figures(struct context *context, const struct stair *stair,
                         struct viz_node *details)
{
    static const char *const shapes[] = {"equal", "uneven", "doubling"};
    const struct timeline *timeline = stair->timeline;
    const struct staircase *staircase = stair->staircase;
    struct viz_node *growth = viz_section(details, "growth", NULL);
    int64_t gpu_pace = llround(stair_pace(stair, staircase->gained.gpu_bytes));
    int64_t frame = timeline_waypoint(timeline, staircase->verdict.began - 1)->frame;
    bool has_frames = timeline_waypoint(timeline, staircase->cycles)->frame > 0;
    viz_field(growth, "space", NULL,
              viz_text(space_words[matter_table[stair_source(stair)->matter].space]));
    viz_field(growth, "marked", NULL, viz_flag(timeline->has_marks));
    const struct viz_frame *landmark = site_of_memory(context_stack(context, timeline->landmark));
    viz_field(growth, "clock", NULL, viz_text(timeline_clock_word(timeline)));
    viz_field(growth, "cycle_begins", landmark && landmark->line ? "each cycle begins near" : NULL,
              viz_frame(landmark));
    viz_field(growth, "cycle_name", NULL, viz_text(timeline->name));
    viz_field(growth, "cycles", NULL, viz_count(timeline->length));
    viz_field(growth, "first_cycle", NULL, viz_count(stair_began(stair)));
    viz_field(growth, "first_frame", NULL, has_frames ? viz_id(frame) : viz_null());
    viz_field(growth, "steps", NULL, viz_count(staircase->steps));
    viz_field(growth, "shape", NULL, viz_text(shapes[staircase->verdict.shape]));
    viz_field(growth, "count_per_cycle", NULL,
              viz_number(stair_pace(stair, staircase->gained.count)));
    viz_field(growth, "bytes_per_cycle", NULL, viz_bytes(stair_bytes_pace(stair)));
    viz_field(growth, "gpu_bytes_per_cycle", gpu_pace ? "each step on the GPU" : NULL,
              viz_bytes(gpu_pace));
    viz_field(growth, "stacks", stair->sources->len > 1 ? "stacks through this line" : NULL,
              viz_count(stair->sources->len))
        ->shown = VIZ_IN_FULL;
}

static void show_followers(const struct stair *stair, struct viz_node *details)
{
    static const struct viz_column for_programs[] = {{"count", NULL},
                                                     {"unit", NULL},
                                                     {"space", NULL},
                                                     {"type", NULL},
                                                     {"bytes", NULL},
                                                     {"site", NULL},
                                                     {0}};
    static const struct viz_column for_people[] = {
        {NULL, "kept"}, {NULL, "bytes"}, {NULL, "at"}, {0}};
    struct viz_node *all = viz_table(details, "grows_with_it", NULL, for_programs);
    struct viz_node *costly = viz_table(details, NULL, "grows with it", for_people);
    for (unsigned i = 0; i < stair->followers->len && i < MOST_FOLLOWERS; i++) {
        const struct stair *follower = stair->followers->pdata[i];
        const struct stair_source *source = stair_source(follower);
        struct amount kept = follower->staircase->kept;
        g_autofree char *words = stair_amount_words(follower, (double)kept.count);
        VIZ_ROW(all, viz_count(kept.count), viz_text(matter_table[source->matter].unit),
                viz_text(space_words[matter_table[source->matter].space]), viz_text(source->type),
                viz_bytes(amount_size(kept)), viz_frame(follower->site));
        if (amount_size(kept) > 0)
            VIZ_ROW(costly, viz_text(words), viz_bytes(amount_size(kept)),
                    viz_frame(follower->site));
    }
    if (stair->followers->len > MOST_FOLLOWERS)
        viz_paragraph(details, VIZ_MUTED, "and %s",
                      VIZ_COUNTED(stair->followers->len - MOST_FOLLOWERS, "more lines"))
            ->shown = VIZ_IN_FULL;
}

static void show_holders(struct context *context, const struct stair *stair, bool for_people,
                         struct viz_node *details)
{
    const struct stair_source *source = stair_source(stair);
    const struct timeline *timeline = stair->timeline;
    const struct waypoint *last = timeline_waypoint(timeline, timeline->waypoints->len);
    struct viz_node *list = viz_list(details, "held_by", NULL);
    list->role = VIZ_HOLDERS;
    if (matter_is_block(source->matter))
        heap_holder_show(context, source->id, list, for_people ? details : NULL);
    else
        survivors_show_holders(context, source->id, timeline->has_marks ? last->epoch : AT_THE_END,
                               list);
}

void stair_show(struct context *context, const struct stair *stair, enum shown_holders holders,
                struct viz_node *details)
{
    show_chart(stair, details);
    show_figures(context, stair, details);
    if (holders != HOLDERS_LEFT_OUT)
        show_holders(context, stair, holders == HOLDERS_FOR_ALL, details);
    else
        viz_field(details, "held_by", NULL, viz_null());
    show_followers(stair, details);
}
