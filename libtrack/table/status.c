/* Says why a call failed. */
#include "table/model.h"

static __thread track_status last_error;

track_handle trk_refuse(track_status status)
{
    last_error = status;
    return (track_handle){0};
}

track_status track_last_error(void)
{
    return last_error;
}

const char *track_status_text(track_status status)
{
    switch (status) {
    case TRACK_OK:
        return "no error";
#define X(name, number, text) \
    case name:                \
        return text;
        TRACK_STATUSES_(X)
#undef X
    }
    return "unknown status";
}
