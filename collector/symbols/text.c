/* Cleans up symbol names and source paths. */
#include "symbols/text.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

static const char *const clone_suffixes[] = {
    ".cold",  ".part.",      ".isra.",   ".constprop.", ".lto_priv.",
    ".llvm.", ".localalias", ".__uniq.", ".__part.",    ".specialized.",
};

static void remove_abi_tags(char *name)
{
    for (char *tag = name, *end; (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
}

char *demangled_name(const char *symbol)
{
    if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
        return NULL;
    /* Only Rust's symbols need the search through other languages' schemes. */
    bool maybe_rust = symbol[1] == 'R' || strstr(symbol, "17h");
    g_autofree char *name = cplus_demangle(symbol, maybe_rust ? DMGL_AUTO : DMGL_GNU_V3);
    if (!name)
        return NULL;
    remove_abi_tags(name);
    return g_utf8_make_valid(name, -1);
}

static void remove_suffixes(char *symbol)
{
    symbol[strcspn(symbol, "@")] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(clone_suffixes); i++) {
        char *suffix = strstr(symbol, clone_suffixes[i]);
        if (suffix && suffix != symbol)
            *suffix = '\0';
    }
    char *number = strrchr(symbol, '.');
    if (number && number != symbol && number[1 + strspn(number + 1, "0123456789")] == '\0')
        *number = '\0';
}

char *source_name(const char *symbol)
{
    g_autofree char *plain = g_strdup(symbol);
    remove_suffixes(plain);
    char *name = demangled_name(plain);
    return name ? name : g_utf8_make_valid(plain, -1);
}

static char *absolute_path(const char *path)
{
    char *tidy = g_canonicalize_filename(path, NULL);
    /* ".." after a symbolic link, as in /bin/../include, leads somewhere else than it reads. */
    char *real = strstr(path, "/../") && access(tidy, F_OK) != 0 ? realpath(path, NULL) : NULL;
    if (!real)
        return tidy;
    g_free(tidy);
    return real;
}

/* Reproducible builds record no absolute folder, so their paths stay relative. */
static char *relative_path(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    g_autofree char **kept = g_new0(char *, g_strv_length(parts) + 1);
    size_t count = 0;
    for (char **part = parts; *part; part++) {
        if (strcmp(*part, "..") == 0 && count > 0 && strcmp(kept[count - 1], "..") != 0)
            kept[--count] = NULL;
        else if (**part && strcmp(*part, ".") != 0)
            kept[count++] = *part;
    }
    return g_strjoinv("/", kept);
}

/* libdw has already put the compiler's folder before the files that lie directly in it. */
static bool starts_in(const char *file, const char *folder)
{
    return g_str_has_prefix(file, folder) && file[strlen(folder)] == '/';
}

char *source_path(const char *folder, const char *file)
{
    bool whole = !folder || g_path_is_absolute(file) || starts_in(file, folder);
    g_autofree char *joined = g_build_filename(whole ? "" : folder, file, NULL);
    g_autofree char *path =
        g_path_is_absolute(joined) ? absolute_path(joined) : relative_path(joined);
    return g_utf8_make_valid(path, -1);
}
