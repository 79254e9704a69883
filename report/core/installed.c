/* The folders of the system, and of package managers. */
#include "core/installed.h"

#include <string.h>

static const char *const system_folders[] = {
    "/bin/",      "/sbin/",    "/lib/",       "/lib32/",     "/lib64/",       "/usr/bin/",
    "/usr/sbin/", "/usr/lib/", "/usr/lib32/", "/usr/lib64/", "/usr/libexec/", NULL};

static const char *const package_prefixes[] = {"/usr/local",
                                               "/opt/*",
                                               "/nix/store/*",
                                               "/snap/*",
                                               "/home/linuxbrew/*",
                                               "*conda*",
                                               "*mamba*",
                                               "*/.pixi/*",
                                               "*/vcpkg_installed/*",
                                               "*/.conan*",
                                               NULL};

bool is_system_file(const char *path)
{
    for (const char *const *folder = system_folders; path && *folder; folder++)
        if (g_str_has_prefix(path, *folder))
            return true;
    return false;
}

const char *file_name_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* What stands before the first folder of libraries, or NULL. */
static char *prefix_of(const char *path)
{
    const char *lib = strstr(path, "/lib/") ?: strstr(path, "/lib64/");
    return lib ? g_strndup(path, (size_t)(lib - path)) : NULL;
}

/* Users install their own work in such places too. It has lines, or lies beside their program. */
static bool is_packaged(const struct viz_frame *frame, const char *executable)
{
    g_autofree char *prefix = frame->line ? NULL : prefix_of(frame->module);
    if (!prefix || (g_str_has_prefix(executable, prefix) && executable[strlen(prefix)] == '/'))
        return false;
    for (const char *const *pattern = package_prefixes; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, prefix))
            return true;
    return false;
}

bool is_installed_library(const struct viz_frame *frame, const char *executable)
{
    return frame->module && !g_str_equal(frame->module, executable) &&
           (is_system_file(frame->module) || is_packaged(frame, executable));
}
