/* What is drawn over a level: a kill counter, a blinking icon and a talking elder. */
#include "engine.h"

enum { BLINK_FRAMES = 5, TALK_BEGINS = 20, TALK_ENDS = 40 };

#define ICON_KEY "ui/low_health.png"

static struct {
    enum place place;
    int kills;
    track_handle icon, portrait, kill_symbol;
} hud;

/* Streamed assets take some frames to arrive. Polling is how to ask without using them. */
static void draw_if_ready(track_handle handle)
{
    if (handle.bits && track_poll(handle) == TRACK_STATE_READY)
        draw(track_get(handle));
}

static void let_go(track_handle *handle)
{
    track_release(*handle);
    *handle = (track_handle){0};
}

static void count_kill(void *receiver)
{
    (void)receiver;
    hud.kills++;
}

void hud_start(void)
{
    track_tag_push("ui");
    if (!has_bug(ICON_RELOAD))
        hud.icon = track_acquire(assets[TEXTURE], ICON_KEY);
    /* The manifest finds the file by either spelling, but to a table they are two keys. */
    const char *key = has_bug(TWO_SPELLINGS) ? "Textures\\Goblin.PNG" : "textures/goblin.png";
    hud.kill_symbol = track_acquire(assets[TEXTURE], key); /* BUG: two-spellings */
    track_tag_pop();
}

void hud_stop(void)
{
    let_go(&hud.icon);
    let_go(&hud.kill_symbol);
}

void hud_show(enum place place)
{
    track_tag_push("ui");
    hud.place = place;
    hud.kills = 0;
    bus_subscribe(ENEMY_DIED, count_kill, &hud); /* BUG: kept-listeners */
    label_render(place_name(place));
    track_tag_pop();
}

void hud_hide(void)
{
    if (!has_bug(KEPT_LISTENERS))
        bus_unsubscribe(&hud);
    if (!has_bug(SINGLETON_CACHE))
        labels_clear();
}

static void draw_icon(int frame)
{
    bool is_lit = frame / BLINK_FRAMES % 2 == 0;
    if (has_bug(ICON_RELOAD)) {
        /* It is dark for longer than an idle texture lingers. */
        if (!is_lit)
            let_go(&hud.icon);
        else if (!hud.icon.bits)
            hud.icon = track_acquire(assets[TEXTURE], ICON_KEY); /* BUG: icon-reload */
    }
    if (is_lit)
        draw_if_ready(hud.icon);
}

static void draw_elder(int frame)
{
    if (frame == TALK_BEGINS) {
        struct key key = make_key("ui/%s_elder.png", place_name(hud.place));
        hud.portrait = track_acquire(assets[TEXTURE], key.text);
        if (has_bug(USE_BEFORE_READY))
            draw(track_get(hud.portrait)); /* BUG: use-before-ready */
    } else if (frame == TALK_ENDS) {
        let_go(&hud.portrait);
    }
    draw_if_ready(hud.portrait);
}

void hud_draw(int frame)
{
    track_tag_push("ui");
    draw_icon(frame);
    draw_elder(frame);
    if (hud.kills > 0)
        draw_if_ready(hud.kill_symbol);
    track_tag_pop();
}
