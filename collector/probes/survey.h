/* How the words near the starts of blocks go up and down, for `track hunt` to tell which are
 * counts. */
#ifndef COLLECTOR_PROBES_SURVEY_H
#define COLLECTOR_PROBES_SURVEY_H

#include <record.h>
#include <wire/probe.h>

struct surveyed {
    uint32_t patch;
    int32_t old;
    int change;
    uint32_t site; /* 0 if the word is near the start of no block */
    uint64_t start, bytes;
    uint16_t offset;
    uint8_t shift;
};

struct survey *survey_new(void);
void survey_note_update(struct survey *survey, struct surveyed update);
void survey_note_free(struct survey *survey, uint64_t start);

/* Stores and frees it. It may be NULL. */
void survey_finish(struct survey *survey, const struct wire_board *board, struct record *record);

#endif
