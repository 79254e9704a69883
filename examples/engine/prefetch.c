/*
 * Loads ahead of the player. Each level is ranked by its distance, by whether it is on the path,
 * and by how soon the player will get there at the present speed. The upper two priorities fetch
 * the level's entrance; the lower two only its metadata, which the map shows.
 */
#include "engine.h"

enum priority { NONE, LOW, MEDIUM, HIGH, CRITICAL };
enum { CRITICAL_FRAMES = 15, HIGH_FRAMES = 45 };

static struct forecast {
    enum priority priority;
    track_handle metadata, entrance;
} forecasts[PLACES];

static bool is_on_path(const struct player *player, enum place place)
{
    for (int leg = player->leg + 1; leg < ROUTE_LENGTH; leg++)
        if (route[leg] == place)
            return true;
    return false;
}

static enum priority rank(const struct player *player, enum place place)
{
    int distance = world_distance(route[player->leg], place);
    if (distance == 0 || distance > 2)
        return NONE;
    if (!is_on_path(player, place))
        return distance == 1 ? MEDIUM : LOW;
    int frames_away = (distance * LEVEL_WIDTH - player->position) / player->speed;
    if (frames_away <= CRITICAL_FRAMES)
        return CRITICAL;
    return frames_away <= HIGH_FRAMES ? HIGH : MEDIUM;
}

/* The new reference is taken before the old one goes, so the asset is never idle in between. */
static void replace(track_handle *held, track_handle with)
{
    track_release(*held);
    *held = with;
}

static void request(struct forecast *forecast, const char *name)
{
    track_table *bundles = assets[BUNDLE];
    struct key metadata = make_key("levels/%s.meta", name);
    struct key entrance = make_key("levels/%s.entrance", name);
    if (forecast->priority >= HIGH)
        replace(&forecast->entrance, track_prefetch(bundles, entrance.text, forecast->priority));
    else
        replace(&forecast->metadata,
                track_prefetch(assets[METADATA], metadata.text, forecast->priority));
}

static void request_just_in_case(struct forecast *forecast, const char *name)
{
    struct key key = make_key("levels/%s.entrance", name);
    track_handle guess = track_prefetch(assets[BUNDLE], key.text, HIGH); /* BUG: useless-prefetch */
    replace(&forecast->entrance, guess);
}

void prefetch_update(const struct player *player)
{
    track_tag_push("prefetch");
    for (enum place place = 0; place < PLACES; place++) {
        struct forecast *forecast = &forecasts[place];
        enum priority before = forecast->priority;
        forecast->priority = rank(player, place);
        if (forecast->priority != before && forecast->priority != NONE) {
            request(forecast, place_name(place));
            if (has_bug(USELESS_PREFETCH) && (place == SWAMP || place == MINE) &&
                forecast->priority == MEDIUM)
                request_just_in_case(forecast, place_name(place));
        }
        if (forecast->metadata.bits && track_poll(forecast->metadata) == TRACK_STATE_READY)
            draw(track_get(forecast->metadata));
    }
    track_tag_pop();
}

/* Metadata is so small that it stays. */
void prefetch_arrived(void)
{
    for (int place = 0; place < PLACES; place++)
        replace(&forecasts[place].entrance, (track_handle){0});
}

void prefetch_stop(void)
{
    prefetch_arrived();
    for (int place = 0; place < PLACES; place++)
        replace(&forecasts[place].metadata, (track_handle){0});
}
