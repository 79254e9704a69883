/* Adds the bytes that would have been kept to the timeline, and finds its new peak. */
#include "finders/churn/cure.h"

static unsigned first_shift_from(const struct history *history, int64_t frame)
{
    unsigned low = 0, high = history->timeline->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (shift_instant(history_shift(history, middle))->frame < frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Gives the reloads that this saves. `changes` has an element for each shift, and one more. */
static int64_t keep_longer(const struct history *history, const struct asset *asset, int64_t frames,
                           int64_t *changes)
{
    int64_t saved = 0, seen = 0;
    for (const struct stay *stay = asset->first; stay; stay = stay->next) {
        int64_t gap = stay->next ? reload_gap(stay->next) : NEVER;
        if (stay->unloaded.ns == NEVER || (stay->next && gap == NEVER))
            continue;
        unsigned until = history->timeline->len;
        if (gap < frames)
            until = stay->next->arrival;
        else if (frames != NEVER)
            until = first_shift_from(history, stay->unloaded.frame + frames);
        changes[stay->departure] += stay->bytes;
        changes[MAX(until, stay->departure)] -= stay->bytes;
        saved += gap < frames;
        seen += gap != NEVER;
    }
    bool is_partial = asset->stays < asset->loads && seen;
    return is_partial ? saved * asset->reloads / seen : saved;
}

struct cure cure_replay(const struct history *history, const GPtrArray *assets, int64_t frames)
{
    struct cure cure = {0};
    g_autofree int64_t *changes = g_new0(int64_t, history->timeline->len + 1);
    EACH_POINTER (const struct asset, asset, assets) {
        int64_t saved = keep_longer(history, asset, frames, changes);
        cure.saved_reloads += saved;
        cure.saved_bytes += saved * asset->bytes;
    }
    int64_t kept = 0, peak = history_peak_bytes(history);
    for (unsigned i = 0; i < history->timeline->len; i++) {
        kept += changes[i];
        peak = MAX(peak, history_shift(history, i)->bytes + kept);
    }
    cure.added_peak_bytes = peak - history_peak_bytes(history);
    return cure;
}
