/* Maps or copies files. */
#include "symbols/mapping.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_COPY = 4 << 20 };

bool path_is_packaged(const char *path)
{
    return g_str_has_prefix(path, "/lib") || g_str_has_prefix(path, "/bin/") ||
           g_str_has_prefix(path, "/sbin/") ||
           (g_str_has_prefix(path, "/usr/") && !g_str_has_prefix(path, "/usr/local/") &&
            !g_str_has_prefix(path, "/usr/src/"));
}

bool path_is_managed_library(const char *path)
{
    const char *lib = g_strrstr(path, "/lib/");
    if (!lib || strstr(lib, "/site-packages/"))
        return false;
    g_autofree char *conda = g_strdup_printf("%.*s/conda-meta", (int)(lib - path), path);
    return g_file_test(conda, G_FILE_TEST_IS_DIR) ||
           g_regex_match_simple("^/(nix/store|snap|home/linuxbrew)/|/(vcpkg_installed|\\.conan2?)/",
                                path, G_REGEX_RAW, 0);
}

static GHashTable *redirections; /* a path, to the one in /proc that stands for it */
G_LOCK_DEFINE_STATIC(redirections);

void mapping_redirect(const char *path, int file)
{
    G_LOCK(redirections);
    redirections = redirections ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", file);
    g_hash_table_insert(redirections, g_strdup(path), (char *)g_intern_string(link));
    G_UNLOCK(redirections);
}

static const char *redirected(const char *path)
{
    G_LOCK(redirections);
    const char *link = redirections ? g_hash_table_lookup(redirections, path) : NULL;
    G_UNLOCK(redirections);
    return link ?: path;
}

static char *load(int file, size_t size, bool copy)
{
    int flags = MAP_PRIVATE | (copy ? MAP_ANONYMOUS | MAP_POPULATE : MAP_NORESERVE);
    char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, copy ? -1 : file, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    if (copy && pread(file, bytes, size, 0) != (ssize_t)size) {
        munmap(bytes, size);
        return NULL;
    }
    return bytes;
}

struct mapping *mapping_open(const char *path, size_t *copy_budget)
{
    struct mapping mapping = {.references = 1};
    if (stat(redirected(path), &mapping.status) != 0 || !S_ISREG(mapping.status.st_mode))
        return NULL;
    int file = open(redirected(path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    if (fstat(file, &mapping.status) == 0) {
        mapping.size = mapping.status.st_size;
        mapping.copied = copy_budget && mapping.size <= MIN(*copy_budget, LARGEST_COPY) &&
                         !path_is_packaged(path);
        mapping.bytes = load(file, mapping.size, mapping.copied);
    }
    close(file);
    if (!mapping.bytes)
        return NULL;
    if (mapping.copied)
        *copy_budget -= mapping.size;
    mapping.path = g_strdup(path);
    return g_memdup2(&mapping, sizeof mapping);
}

struct mapping *mapping_share(struct mapping *mapping)
{
    mapping->references++;
    return mapping;
}

void mapping_close(struct mapping *mapping)
{
    if (!mapping || --mapping->references > 0)
        return;
    munmap(mapping->bytes, mapping->size);
    g_free(mapping->path);
    g_free(mapping);
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool same_version(const struct stat *a, const struct stat *b)
{
    return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

bool mapping_is_outdated(const struct mapping *mapping)
{
    struct stat now;
    return stat(redirected(mapping->path), &now) == 0 &&
           !(same_file(&now, &mapping->status) && same_version(&now, &mapping->status));
}

/* Package managers replace files by renaming, which leaves a mapping intact. */
bool mapping_is_spoiled(const struct mapping *mapping)
{
    struct stat now;
    return !mapping->copied && !path_is_packaged(mapping->path) && stat(mapping->path, &now) == 0 &&
           same_file(&now, &mapping->status) && !same_version(&now, &mapping->status);
}
