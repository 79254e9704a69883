/* Writes a profile as folded stacks, the input of flame graph tools. */
#include "words.h"

#include <viz_export.h>

#include <inttypes.h>
#include <string.h>

/* The format has no escapes: a semicolon ends a frame and a newline a stack. */
static const char *frame_name(GHashTable *names, const struct viz_frame *frame)
{
    char *name = g_hash_table_lookup(names, frame);
    if (!name) {
        g_autofree char *place = frame->function ? NULL : words_location(frame, NULL);
        name = g_strdelimit(viz_printable(frame->function ?: place), ";", ':');
        g_hash_table_insert(names, (void *)frame, name);
    }
    return name;
}

static char *fold(GHashTable *names, const struct viz_stack *stack)
{
    GString *line = g_string_new(stack->count ? "" : "[unknown]");
    for (size_t i = stack->count; i-- > 0;) {
        g_string_append(line, frame_name(names, stack->frames[i]));
        g_string_append(line, i ? ";" : "");
    }
    return g_string_free(line, FALSE);
}

struct folded {
    char *line;
    int64_t value;
};

static int by_line(const void *a, const void *b)
{
    return strcmp(((const struct folded *)a)->line, ((const struct folded *)b)->line);
}

size_t viz_write_folded(const struct viz_profile *profile, FILE *file)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct folded));
    for (unsigned i = 0; i < profile->samples->len; i++) {
        const struct viz_sample *sample = &g_array_index(profile->samples, struct viz_sample, i);
        int64_t value = sample->values[profile->main_measure];
        if (value > 0)
            g_array_append_vals(all, &(struct folded){fold(names, sample->stack), value}, 1);
    }
    g_array_sort(all, by_line);

    size_t written = 0;
    uint64_t sum = 0;
    for (unsigned i = 0; i < all->len; i++) {
        struct folded *folded = &g_array_index(all, struct folded, i);
        sum += (uint64_t)folded->value;
        if (i + 1 == all->len || by_line(folded, folded + 1) != 0) {
            fprintf(file, "%s %" PRIu64 "\n", folded->line, sum);
            written++;
            sum = 0;
        }
        g_free(folded->line);
    }
    return written;
}
