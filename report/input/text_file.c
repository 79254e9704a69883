/* Reads a text file however an editor saved it. */
#include "input/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* By the byte order mark, or else by the zeros in a first character that is ASCII. */
static const char *wide_encoding(const unsigned char *bytes, size_t size)
{
    if (size >= 4 && !bytes[0] && !bytes[1] && bytes[3])
        return "UTF-32BE";
    if (size >= 4 && bytes[0] && !bytes[2] && !bytes[3])
        return "UTF-32LE";
    if (size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1])))
        return "UTF-16BE";
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1])))
        return "UTF-16LE";
    return NULL;
}

static GString *normalized(const char *text, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t at = 0;
    while (size - at >= strlen(mark) && memcmp(text + at, mark, strlen(mark)) == 0)
        at += strlen(mark);
    GString *out = g_string_sized_new(size);
    for (; at < size; at++) {
        if (text[at] != '\r')
            g_string_append_c(out, text[at]);
        else if (at + 1 == size || text[at + 1] != '\n')
            g_string_append_c(out, '\n');
    }
    return out;
}

static bool check_utf8(const char *name, const GString *text, GError **error)
{
    const char *bad;
    if (g_utf8_validate_len(text->str, text->len, &bad))
        return true;
    unsigned line = 1, column = 1;
    for (const char *at = text->str; at < bad; at = g_utf8_next_char(at)) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    if (!*bad)
        return fail(error, "%s:%u:%u: a NUL byte; this is not a text file", name, line, column);
    return fail(error,
                "%s:%u:%u: byte 0x%02x is not UTF-8; the file may be in Latin-1 or Windows-1252, "
                "so save it as UTF-8",
                name, line, column, (unsigned char)*bad);
}

char *text_file_decode(const char *name, const char *bytes, size_t size, GError **error)
{
    g_autofree char *converted = NULL;
    const char *encoding = wide_encoding((const unsigned char *)bytes, size);
    if (encoding) {
        converted = g_convert(bytes, (gssize)size, "UTF-8", encoding, NULL, &size, NULL);
        if (!converted) {
            set_error(error, "%s: starts as %s, but is not valid; save it as UTF-8", name,
                      encoding);
            return NULL;
        }
    }
    GString *text = normalized(converted ? converted : bytes, size);
    return g_string_free(text, !check_utf8(name, text, error));
}

/* Reads in pieces, since the file may be a pipe, or a device that never ends. */
static bool read_bytes(const char *path, GString *bytes, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail(error, "%s: %s", path, g_strerror(errno));
    const size_t limit = (size_t)TEXT_FILE_LIMIT_MIB << 20;
    char piece[BUFSIZ];
    for (size_t size; bytes->len <= limit && (size = fread(piece, 1, sizeof piece, file));)
        g_string_append_len(bytes, piece, (gssize)size);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (failure)
        return fail(error, "%s: %s", path, g_strerror(failure));
    return bytes->len <= limit ||
           fail(error, "%s: larger than the limit of %d MiB", path, TEXT_FILE_LIMIT_MIB);
}

char *text_file_read(const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    return read_bytes(path, bytes, error) ? text_file_decode(path, bytes->str, bytes->len, error)
                                          : NULL;
}
