/* A table whose loads a test ends by hand, and a recorder that keeps the events. */
#ifndef TESTS_HANDLE_FIXTURE_H
#define TESTS_HANDLE_FIXTURE_H

#include "api/events.h"
#include "suite.h"

#include <glib.h>

#define ck_assert_status(call, status) \
    ck_assert_str_eq(track_status_text(call), track_status_text(status))
#define ck_assert_ok(call) ck_assert_status(call, TRACK_OK)
#define ck_assert_refused(call, status)               \
    do {                                              \
        ck_assert_uint_eq((call).bits, 0);            \
        ck_assert_status(track_last_error(), status); \
    } while (0)

struct loader {
    track_handle latest; /* the handle of the latest load */
    int loads;
    char unloaded[64]; /* the data are strings, joined here as they are unloaded */
};

/* Fills in what `desc` leaves out. */
track_table *manual_table(struct loader *loader, track_table_desc desc);
/* Starts a load, and gives both of its handles. */
track_handle begin_load(track_table *table, struct loader *loader, const char *key,
                        track_handle *loading);
track_handle adopt_text(track_table *table, const char *text, size_t bytes);
track_info info_of(track_handle handle);
track_table_info table_info_of(track_table *table);

/* From now on, events go to `listener`; NULL ends that. */
void listen_to_events(void (*listener)(enum wire_kind kind, const struct wire_call *call));

#endif
