/* Reads each source file once. */
#include "source.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 32 << 20 };

struct sources {
    GHashTable *files; /* path to the GPtrArray of its lines */
};

struct sources *sources_new(void)
{
    struct sources *sources = g_new(struct sources, 1);
    sources->files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    return sources;
}

void sources_free(struct sources *sources)
{
    g_hash_table_unref(sources->files);
    g_free(sources);
}

static GPtrArray *read_lines(const char *path)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = NULL;
    struct stat status;
    /* The path comes from the record: a FIFO or a file of /proc must not hang the report. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > LARGEST_SOURCE || !g_file_get_contents(path, &text, NULL, NULL))
        return lines;
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, "\n");
        g_ptr_array_add(lines, g_strchomp(g_strndup(at, length)));
        at += length + (at[length] == '\n');
    }
    return lines;
}

const char *sources_line(struct sources *sources, const char *file, uint32_t line)
{
    if (!file || !line)
        return NULL;
    GPtrArray *lines = g_hash_table_lookup(sources->files, file);
    if (!lines) {
        lines = read_lines(file);
        g_hash_table_insert(sources->files, g_strdup(file), lines);
    }
    return line <= lines->len ? lines->pdata[line - 1] : NULL;
}
