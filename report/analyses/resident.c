/* Reads the measurements of resident memory, and puts them into words. */
#include "analyses/resident.h"

#include "analyses/resident.sql.h"
#include "core/arrays.h"
#include "core/installed.h"

#include <math.h>

/* Sizes that differ by less than this share are told as one. */
static const double ALIKE_SHARE = 0.1;

enum { REMARKABLE_BYTES = 64 << 20 };

const char *const resident_labels[RESIDENT_PARTS] = {
    [RESIDENT_HEAP] = "live heap",    [RESIDENT_FREE] = "allocator's free space",
    [RESIDENT_MAPPINGS] = "mappings", [RESIDENT_STACKS] = "thread stacks",
    [RESIDENT_FILES] = "files",       [RESIDENT_REST] = "the rest",
};

static struct resident_size size_of(const struct resident_at_row *row)
{
    if (!row)
        return (struct resident_size){0};
    return (struct resident_size){
        true,
        row->time_ns,
        row->bytes,
        {row->heap, row->free, row->mappings, row->stacks, row->files, row->rest},
        row->recorder};
}

struct resident_size resident_at(struct context *context, uint32_t process, int64_t snapshot)
{
    return size_of(sql_resident_at(context->record, process, snapshot));
}

struct resident_size resident_of_snapshot(struct context *context, int64_t snapshot)
{
    return size_of(sql_resident_of_snapshot(context->record, snapshot));
}

struct resident_size resident_highest(struct context *context, uint32_t process)
{
    return size_of(sql_resident_highest(context->record, process));
}

const struct process_info *resident_largest(const struct context *context, GHashTable *ids)
{
    const struct process_info *largest = NULL;
    EACH (const struct process_info, process, context->processes)
        if (process->peak_resident_bytes > (largest ? largest->peak_resident_bytes : 0) &&
            (!ids || g_hash_table_contains(ids, GUINT_TO_POINTER(process->id))))
            largest = process;
    return largest;
}

static enum resident_part largest_part(const int64_t *parts)
{
    enum resident_part largest = 0;
    for (enum resident_part part = 1; part < RESIDENT_PARTS; part++)
        largest = parts[part] > parts[largest] ? part : largest;
    return largest;
}

char *resident_describe(const int64_t parts[RESIDENT_PARTS])
{
    int64_t left[RESIDENT_PARTS];
    memcpy(left, parts, sizeof left);
    left[RESIDENT_REST] = 0;
    GString *text = g_string_new(NULL);
    for (enum resident_part part; left[part = largest_part(left)] > 0; left[part] = 0)
        g_string_append_printf(text, "%s %s, ", resident_labels[part],
                               VIZ_WORDS(viz_bytes(left[part])));
    g_string_append_printf(text, "%s %s", resident_labels[RESIDENT_REST],
                           VIZ_WORDS(viz_bytes(parts[RESIDENT_REST])));
    return g_string_free(text, FALSE);
}

char *resident_remark(struct context *context)
{
    const struct process_info *process = resident_largest(context, NULL);
    if (!process || process->peak_resident_bytes < REMARKABLE_BYTES ||
        process->peak_resident_bytes / 2 < process->peak_heap_bytes)
        return NULL;
    struct resident_size highest = resident_highest(context, process->id);
    enum resident_part part = largest_part(highest.parts);
    bool is_most = part != RESIDENT_REST && highest.parts[part] > process->peak_resident_bytes / 2;
    return g_strdup_printf("peak resident %s%s%s",
                           VIZ_WORDS(viz_bytes(process->peak_resident_bytes)),
                           is_most ? ", mostly " : "", is_most ? resident_labels[part] : "");
}

static void show_fields(struct viz_node *parent, const char *key, struct resident_size size)
{
    struct viz_node *section = viz_section(parent, key, NULL);
    viz_field(section, "time_ns", NULL, viz_duration(size.time_ns));
    viz_field(section, "bytes", NULL, viz_bytes(size.bytes));
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++)
        viz_field(section, resident_part_words[part], NULL, viz_bytes(size.parts[part]));
    viz_field(section, "recorder", NULL, viz_bytes(size.recorder_bytes));
}

static bool are_alike(struct resident_size a, struct resident_size b)
{
    double change = 0;
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++)
        change += fabs((double)a.parts[part] - (double)b.parts[part]);
    return change <= ALIKE_SHARE * (double)a.bytes;
}

static void tell_peak(const struct context *context, const struct process_info *process,
                      struct resident_size highest, struct viz_node *section)
{
    g_autoptr(GString) text = g_string_new("Resident memory");
    if (context->processes->len > 1)
        g_string_append_printf(text, " of the largest process (%s)",
                               file_name_of(process->executable));
    g_string_append_printf(text, " peaked at %s",
                           VIZ_WORDS(viz_bytes(process->peak_resident_bytes)));
    if ((double)highest.bytes < (1 - ALIKE_SHARE) * (double)process->peak_resident_bytes)
        g_string_append_printf(text, ", between measurements. The highest of those was %s",
                               VIZ_WORDS(viz_bytes(highest.bytes)));
    g_autofree char *parts = resident_describe(highest.parts);
    viz_paragraph(section, VIZ_PLAIN, "%s: %s.", text->str, parts);
}

void resident_show(struct context *context, struct viz_node *section)
{
    const struct process_info *process = resident_largest(context, NULL);
    if (!process) {
        viz_field(section, "resident", NULL, viz_null());
        return;
    }
    struct resident_size highest = resident_highest(context, process->id);
    struct resident_size last = resident_at(context, process->id, INT64_MAX);
    tell_peak(context, process, highest, section);
    g_autofree char *parts = resident_describe(last.parts);
    if (!are_alike(highest, last))
        viz_paragraph(section, VIZ_PLAIN, "%s %s: %s.",
                      process->ending == ENDING_RUNNING ? "Now it is" : "At the end it was",
                      VIZ_WORDS(viz_bytes(last.bytes)), parts)
            ->shown = process->ending == ENDING_RUNNING ? VIZ_ALWAYS : VIZ_IN_FULL;
    struct viz_node *resident = viz_section(section, "resident", NULL);
    viz_field(resident, "pid", NULL, viz_id(process->pid));
    viz_field(resident, "peak_bytes", NULL, viz_bytes(process->peak_resident_bytes));
    show_fields(resident, "highest", highest);
    show_fields(resident, "last", last);
}
