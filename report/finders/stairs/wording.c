/* The sentences of stair-step findings. */
#include "finders/stairs/wording.h"

static bool is_whole(double count)
{
    return count >= 10 || (count >= 0.995 && fabs(count - round(count)) < 0.05);
}

char *stair_amount_words(const struct stair *stair, double count)
{
    const struct stair_source *source = stair_source(stair);
    const char *unit = matter_table[source->matter].unit;
    GString *words = g_string_new(NULL);
    if (is_whole(count))
        g_string_append(words, VIZ_COUNTED(llround(count), unit));
    else
        g_string_printf(words, "%.2g %s", count, unit);
    if (source->type)
        g_string_append_printf(words, " %s %s", source->matter == MATTER_OBJECTS ? "of type" : "to",
                               source->type);
    if (source->pool)
        g_string_append_printf(words, " of the pool %s", source->pool);
    else if (source->matter == MATTER_POOL)
        g_string_append(words, " of a pool");
    return g_string_free(words, FALSE);
}

static void append_cycle(GString *text, const struct stair *stair, bool with_start)
{
    const struct timeline *timeline = stair->timeline;
    if (timeline->name && *timeline->name)
        g_string_append_printf(text, " \"%s\"", timeline->name);
    g_string_append(text, " cycle");
    if (!timeline->has_marks)
        g_string_append_printf(text, ", over %s that were found",
                               VIZ_WORDS(viz_count(timeline->length - stair_began(stair) + 1)));
    else if (with_start)
        g_string_append_printf(text, ", since cycle %s of %s",
                               VIZ_WORDS(viz_count(stair_began(stair))),
                               VIZ_WORDS(viz_count(timeline->length)));
}

/* Windows mean nothing to the program, so this speaks of frames or of the run. */
static void append_span(GString *text, const struct stair *stair)
{
    const struct staircase *staircase = stair->staircase;
    unsigned before = staircase->verdict.began - 1;
    int64_t frame = timeline_waypoint(stair->timeline, before)->frame;
    int64_t last_frame = timeline_waypoint(stair->timeline, staircase->cycles)->frame;
    if (stair->timeline->clock == WINDOWS_BY_TIME)
        g_string_append_printf(
            text, " over %s",
            VIZ_WORDS(viz_duration(stair->timeline->duration_ns / (staircase->cycles - 1) *
                                   (staircase->cycles - before))));
    else if (stair->timeline->clock == WINDOWS_BY_FRAMES)
        g_string_append_printf(text, " from frame %s to frame %s", VIZ_WORDS(viz_count(frame)),
                               VIZ_WORDS(viz_count(last_frame)));
    else if (stair->timeline->clock == WINDOWS_AFTER_START)
        g_string_append(text, " after start-up");
    else if (before == 1)
        g_string_append(text, " all through the run");
    else
        g_string_append_printf(text, " over the last %u%% of the run",
                               100 - 100 * before / staircase->cycles);
}

static char *message_by_marks(const struct stair *stair)
{
    const struct staircase *staircase = stair->staircase;
    const char *about = staircase->verdict.shape == STEPS_EQUAL ? "" : "about ";
    struct viz_words bytes = viz_words(viz_bytes(stair_bytes_pace(stair)));
    GString *text = g_string_new(NULL);
    if (stair_is_swelling(stair)) {
        g_autofree char *what = stair_amount_words(stair, (double)staircase->kept.count);
        g_string_printf(text, "%s %s by %s%s in each", what,
                        staircase->kept.count == 1 ? "grows" : "grow", about, bytes.text);
    } else {
        g_autofree char *what =
            stair_amount_words(stair, stair_pace(stair, staircase->gained.count));
        g_string_printf(text, "%s%s", about, what);
        if (amount_size(staircase->gained) > 0)
            g_string_append_printf(text, " (%s)", bytes.text);
        g_string_append(text, " more kept after each");
    }
    append_cycle(text, stair, true);
    return g_string_free(text, FALSE);
}

static char *message_by_windows(const struct stair *stair)
{
    const struct staircase *staircase = stair->staircase;
    g_autofree char *what = stair_amount_words(stair, (double)staircase->kept.count);
    GString *text = g_string_new(what);
    struct viz_words bytes = viz_words(viz_bytes(amount_size(staircase->kept)));
    if (stair_is_swelling(stair))
        g_string_append_printf(text, " kept growing, to %s,", bytes.text);
    else if (amount_size(staircase->kept) > 0)
        g_string_append_printf(text, " (%s) piled up", bytes.text);
    else
        g_string_append(text, " piled up");
    append_span(text, stair);
    return g_string_free(text, FALSE);
}

char *stair_message(const struct stair *stair)
{
    return timeline_has_cycles(stair->timeline) ? message_by_marks(stair)
                                                : message_by_windows(stair);
}

static void append_step_of(GString *text, const struct stair *stair, const char *type,
                           bool is_counted)
{
    double count = stair_pace(stair, stair->staircase->gained.count);
    struct viz_words bytes = viz_words(viz_bytes(stair_bytes_pace(stair)));
    if (stair->staircase->verdict.shape != STEPS_EQUAL)
        g_string_append(text, "about ");
    if (!is_counted)
        g_string_append_printf(text, "%s more of %s is", bytes.text, type);
    else if (is_whole(count))
        g_string_append_printf(text, "%s more %s (%s) %s", VIZ_WORDS(viz_count(llround(count))),
                               type, bytes.text, llround(count) == 1 ? "is" : "are");
    else
        g_string_append_printf(text, "%.2g more %s (%s) are", count, type, bytes.text);
    g_string_append(text, " kept after each");
    append_cycle(text, stair, stair_began(stair) > 2);
}

char *stair_message_about(const struct stair *stair, const char *type, bool is_counted)
{
    GString *text = g_string_new(NULL);
    if (timeline_has_cycles(stair->timeline)) {
        append_step_of(text, stair, type, is_counted);
        return g_string_free(text, FALSE);
    }
    struct amount kept = stair->staircase->kept;
    if (is_counted)
        g_string_printf(text, "%s %s (%s) piled up", VIZ_WORDS(viz_count(kept.count)), type,
                        VIZ_WORDS(viz_bytes(kept.bytes)));
    else
        g_string_printf(text, "%s of %s piled up", VIZ_WORDS(viz_bytes(kept.bytes)), type);
    append_span(text, stair);
    return g_string_free(text, FALSE);
}

static const char *doubt_of(const struct context *context, const struct stair *stair)
{
    if (stair->strength == STRENGTH_STRONG)
        return "";
    if (!stair->timeline->has_marks && timeline_has_cycles(stair->timeline))
        return "Cycles that were not marked give only warnings: call track_cycle between them, or "
               "record with --cycle-on FUNCTION. ";
    if (!stair->timeline->has_marks)
        return "Without cycle marks this may be work that is still building up: call track_cycle "
               "each time the program is back in the same state. ";
    if (stair->staircase->verdict.shape == STEPS_DOUBLING)
        return "It is enlarged at the pace of a container that is filled steadily. ";
    if (stair->staircase->verdict.strength == STRENGTH_STRONG)
        return "Record without sampling to be sure. ";
    return stair->staircase->cycles < context_threshold(context, THRESHOLD_STAIRS_MIN_UNEVEN_CYCLES)
               ? "There are too few cycles to rule out a warm-up or a high-water mark. "
               : "The steps are too few or too uneven to be sure; a longer run would tell. ";
}

const char stair_remedy[] = "Undo what this line adds before the cycle ends. ";

char *stair_advice(const struct context *context, const struct stair *stair)
{
    GString *advice = g_string_new(doubt_of(context, stair));
    double needed = context_threshold(context, stair->staircase->verdict.shape == STEPS_EQUAL
                                                   ? THRESHOLD_STAIRS_MIN_EQUAL_CYCLES
                                                   : THRESHOLD_STAIRS_MIN_UNEVEN_CYCLES);
    if (stair->strength < STRENGTH_STRONG && stair->timeline->has_marks &&
        stair->staircase->cycles < needed)
        g_string_append_printf(advice, "Run %.0f or more. ", needed);
    if (stair->doubt == DOUBT_RECYCLED)
        g_string_append(advice, "If this is a pool, the stack only shows who found it empty: look "
                                "for the caller that does not give its slots back. ");
    if (stair->doubt == DOUBT_SHARED_LINE)
        g_string_append(advice, "Several callers of this line each keep a little. ");
    if (stair->strength == STRENGTH_STRONG && !stair->doubt)
        g_string_append(advice, stair_remedy);
    g_string_append(advice,
                    "If it is a cache that is not yet full, give its bound under \"caches\" "
                    "in the policy.");
    return g_string_free(advice, FALSE);
}
