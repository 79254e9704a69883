/* Stands in for a script runtime, whose objects own the references that they are given. */
#include "engine.h"

enum { SOUND_FRAMES = 10 };

static track_handle playing;
static int frames_left;

void script_stop(void)
{
    track_release(playing); /* releasing no handle does nothing */
    playing = (track_handle){0};
}

void script_play(track_handle sound)
{
    script_stop();
    playing = sound;
    frames_left = SOUND_FRAMES;
}

void script_update(void)
{
    if (playing.bits && (!track_get(playing) || --frames_left == 0))
        script_stop();
}
