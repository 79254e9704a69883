/* How much of a process was in memory, and what for. */
#ifndef REPORT_RESIDENT_H
#define REPORT_RESIDENT_H

#include "core/context.h"

struct resident_size {
    bool is_known;
    int64_t time_ns;
    int64_t bytes, parts[RESIDENT_PARTS];
    int64_t recorder_bytes; /* libtrack's own, which are not in `bytes` */
};

extern const char *const resident_labels[RESIDENT_PARTS];

/* As last measured by that snapshot; INT64_MAX stands for the end. */
struct resident_size resident_at(struct context *context, uint32_t process, int64_t snapshot);

struct resident_size resident_of_snapshot(struct context *context, int64_t snapshot);

/* The highest that was measured, which may be below the process's peak. */
struct resident_size resident_highest(struct context *context, uint32_t process);

/* The one with the highest peak, among `ids` unless that is NULL. NULL if none was measured. */
const struct process_info *resident_largest(const struct context *context, GHashTable *ids);

/* "mappings 300 MiB, files 1.5 MiB, live heap 4 KiB": the largest first, without empty parts. */
char *resident_describe(const int64_t parts[RESIDENT_PARTS]);

/* "peak resident 301 MiB, mostly mappings", if the heap does not explain the peak; or else NULL. */
char *resident_remark(struct context *context);

/* The largest process at its peak and its end. */
void resident_show(struct context *context, struct viz_node *section);

#endif
