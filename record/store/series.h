/*
 * The records that programs leave under one TRACK_OUTPUT: the newest at run.db, and the others at
 * run.2.db and so on. A rerun replaces the record of its earlier run, wherever that is by now.
 */
#ifndef RECORD_SERIES_H
#define RECORD_SERIES_H

#include "store/claim.h"

#include <record.h>

/* See the table of this name. */
struct provenance {
    char *boot, *job, *arguments, *inputs;
    char *command, *directory; /* as in the table run */
};

/* Claims `path`, or a name beside it while another program is being recorded there. */
struct claim *series_claim(const char *path, const struct provenance *provenance, GError **error);

void series_store_provenance(struct record *record, const struct provenance *provenance);

#endif
