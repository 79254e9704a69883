/* A file's bytes, held without a descriptor, so that they outlive its deletion. */
#ifndef COLLECTOR_MAPPING_H
#define COLLECTOR_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

struct mapping {
    char *path;
    char *bytes; /* private: writes do not reach the file */
    size_t size;
    bool copied;
    unsigned references;
    struct stat status;
};

/*
 * NULL unless `path` is a readable regular file. A small one is copied while `copy_budget` lasts,
 * which also protects it from being overwritten, as plugins are before they are reloaded.
 */
struct mapping *mapping_open(const char *path, size_t *copy_budget);

/* From now on, `path` stands for the file that this descriptor is open on, which it takes. */
void mapping_redirect(const char *path, int file);

/* Is it in a folder that the system's package manager fills? */
bool path_is_packaged(const char *path);

/* Did conda, Nix or the like install it, wherever their prefix lies? */
bool path_is_managed_library(const char *path);

/* Another reference; each is closed once. */
struct mapping *mapping_share(struct mapping *mapping);
void mapping_close(struct mapping *mapping);

/* Is there now a file with other contents at its path? */
bool mapping_is_outdated(const struct mapping *mapping);

/* Was the mapped file itself rewritten? Its bytes must then not be touched. */
bool mapping_is_spoiled(const struct mapping *mapping);

#endif
