/* Recognizes the files that a program is made of. */
#include "cli/program_files.h"

#include "cli/program_files.sql.h"
#include "input/error.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool program_files_is_program(const char *path)
{
    char start[SELFMAG] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool has_start = fread(start, sizeof start, 1, file) == 1;
    fclose(file);
    return has_start && (memcmp(start, ELFMAG, SELFMAG) == 0 || memcmp(start, "#!", 2) == 0);
}

static bool has_name_of_source(const char *path)
{
    static const char *const extensions[] = {
        "c",   "h",   "cc",  "cpp",  "cxx", "c++", "cppm", "hh",  "hpp", "hxx", "inl",
        "ipp", "tcc", "inc", "cu",   "m",   "mm",  "s",    "asm", "rs",  "go",  "zig",
        "d",   "f90", "cs",  "java", "py",  "lua", "rb",   "pl",  "js",  "sh",  NULL};
    const char *dot = strrchr(path, '.');
    g_autofree char *extension = g_ascii_strdown(dot ? dot + 1 : "", -1);
    return g_strv_contains(extensions, extension);
}

bool program_files_check_kind(const char *path, GError **error)
{
    g_autofree char *real = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? realpath(path, NULL) : NULL;
    if (real && program_files_is_program(real))
        return fail(error, "will not overwrite %s: it is a program or a library", path);
    if (real && has_name_of_source(real))
        return fail(error, "will not overwrite %s: it is a source file", path);
    return true;
}

static bool is_at(const struct stat *file, const char *path, const char *folder)
{
    g_autofree char *whole = g_build_filename(g_path_is_absolute(path) ? "" : folder, path, NULL);
    struct stat other;
    return stat(whole, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool program_files_check_recorded(const char *path, struct context *context,
                                  const char *source_root, GError **error)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    EACH_ROW (row, sql_files(context->record)) {
        const char *recorded = row->path ?: "";
        /* The compiler may have been told to record relative paths. */
        const char *folders[] = {".", row->directory, source_root};
        for (size_t i = 0; i < (g_path_is_absolute(recorded) ? 1 : G_N_ELEMENTS(folders)); i++)
            if (folders[i] && is_at(&file, recorded, folders[i]))
                return fail(error, "will not overwrite %s: it is %s of the recorded program", path,
                            recorded);
    }
    return true;
}
