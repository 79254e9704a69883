/* Reads manifest.txt. A line is "key type bytes needed...", and names only keys above it. */
#include "engine.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 128 };

const char *const type_names[ASSET_TYPES] = {"Texture", "Material", "Sound",
                                             "Graph",   "Bundle",   "Metadata"};

static struct manifest_entry entries[MOST_ENTRIES];
static int entry_count;

FILE *asset_file(const char *folder, const char *key, const char *mode)
{
    char path[PATH_MAX];
    return snprintf(path, sizeof path, "%s/%s", folder, key) < PATH_MAX ? fopen(path, mode) : NULL;
}

static int fold(char letter)
{
    return letter == '\\' ? '/' : tolower((unsigned char)letter);
}

static bool is_same_file(const char *a, const char *b)
{
    for (; fold(*a) == fold(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

const struct manifest_entry *manifest_find(const char *key)
{
    for (int i = 0; i < entry_count; i++)
        if (is_same_file(key, entries[i].key.text))
            return &entries[i];
    return NULL;
}

static bool parse(char *line, struct manifest_entry *entry)
{
    const char *key = strsep(&line, " "), *type = strsep(&line, " "), *bytes = strsep(&line, " ");
    if (!bytes)
        return false;
    entry->key = make_key("%s", key);
    entry->bytes = strtoul(bytes, NULL, 10);
    while (entry->type < ASSET_TYPES && strcmp(type, type_names[entry->type]) != 0)
        entry->type++;
    while (line && entry->need_count < MOST_NEEDS) {
        const struct manifest_entry *needed = manifest_find(strsep(&line, " "));
        if (!needed)
            return false;
        entry->needs[entry->need_count++] = needed;
    }
    return !line && entry->type < ASSET_TYPES;
}

void manifest_read(const char *folder)
{
    FILE *file = asset_file(folder, "manifest.txt", "r");
    if (!file)
        die("cannot read %s/manifest.txt", folder);
    for (char line[(MOST_NEEDS + 2) * KEY_SIZE]; fgets(line, sizeof line, file); entry_count++) {
        line[strcspn(line, "\n")] = '\0';
        if (entry_count == MOST_ENTRIES || !parse(line, &entries[entry_count]))
            die("%s/manifest.txt:%d: bad entry", folder, entry_count + 1);
    }
    fclose(file);
}
