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
    case TRACK_INVALID_ARGUMENT:
        return "an argument is missing or out of range";
    case TRACK_INVALID_HANDLE:
        return "the handle is zero or was never given out";
    case TRACK_STALE_HANDLE:
        return "the handle has been released";
    case TRACK_TABLE_FREED:
        return "the table has been freed";
    case TRACK_TABLE_FULL:
        return "the table has reached max_resources or max_handles";
    case TRACK_NO_MEMORY:
        return "out of memory";
    case TRACK_NOT_FOUND:
        return "there is no such resource";
    case TRACK_NOT_LOADING:
        return "the handle is not that of a load under way";
    case TRACK_LOAD_FAILED:
        return "the load has failed";
    case TRACK_CIRCULAR:
        return "the resource would wait for itself";
    case TRACK_TIMED_OUT:
        return "the load has not ended in time";
    case TRACK_UNSUPPORTED:
        return "the descriptor sets a field that this release does not know";
    case TRACK_STATUS_32_BITS_:
        break;
    }
    return "unknown status";
}
