/* The end of a frame, where all that was put off gets done. */
#include "engine.h"

#include <unistd.h>

void end_frame(void)
{
    track_run_deferred(); /* entities that died: their handles are released, then they are freed */
    loader_run_one_frame();
    assets_end_frame();
    track_frame();
}

void wait_with_loading_screen(track_handle handle)
{
    track_status status;
    while ((status = track_wait(handle, 0)) == TRACK_TIMED_OUT) {
        if (isatty(STDOUT_FILENO))
            printf("loading %3.0f%%\r", 100 * loader_progress());
        end_frame();
    }
    if (status != TRACK_OK) {
        track_info info = {.size = sizeof info};
        track_inspect(handle, &info);
        die("cannot load an asset: %s", info.failure ? info.failure : track_status_text(status));
    }
}
