/* The event bus. It frees what is left at the end, so a check at exit never sees it grow. */
#include "engine.h"

#include <stdlib.h>

struct listener {
    struct listener *next;
    enum event event;
    listener_fn *function;
    void *receiver;
};

static struct listener *listeners;

void bus_subscribe(enum event event, listener_fn *function, void *receiver)
{
    struct listener *listener = allocate(sizeof *listener);
    *listener = (struct listener){listeners, event, function, receiver};
    listeners = listener;
}

void bus_unsubscribe(void *receiver)
{
    for (struct listener **link = &listeners; *link;) {
        struct listener *listener = *link;
        if (listener->receiver == receiver) {
            *link = listener->next;
            free(listener);
        } else {
            link = &listener->next;
        }
    }
}

void bus_publish(enum event event)
{
    for (struct listener *listener = listeners; listener; listener = listener->next)
        if (listener->event == event)
            listener->function(listener->receiver);
}

void bus_stop(void)
{
    while (listeners)
        bus_unsubscribe(listeners->receiver);
}
