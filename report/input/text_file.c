/* Reads a text file however an editor saved it. A file may be too large for memory. */
#include "input/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>
#include <uchardet.h>

bool text_file_lacks_memory(const char *name, GError **error)
{
    return fail(error, "%s: there is not enough memory to read this file", name);
}

char *text_file_place(const char *name, const char *text, size_t offset)
{
    unsigned line = 1, column = 1;
    for (const char *at = text; at < text + offset; at = g_utf8_next_char(at)) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + (*at != '\r');
    }
    return g_strdup_printf("%s:%u:%u", name, line, column);
}

/* The detector sees only the byte order mark. From more it would guess, and might guess wrongly. */
static char *marked_encoding(const char *bytes, size_t size)
{
    enum { LONGEST_MARK = 4 };
    uchardet_t detector = uchardet_new();
    uchardet_handle_data(detector, bytes, MIN(size, LONGEST_MARK));
    uchardet_data_end(detector);
    const char *encoding = uchardet_get_charset(detector);
    bool is_wide = g_str_has_prefix(encoding, "UTF-16") || g_str_has_prefix(encoding, "UTF-32");
    char *name = is_wide ? g_strdup(encoding) : NULL;
    uchardet_delete(detector);
    return name;
}

/* `to` has room for twice the bytes. g_convert would end the program if memory ran out. */
static bool convert(const char *encoding, const char *bytes, size_t *size, char *to)
{
    char *from = (char *)bytes, *end = to;
    size_t room = *size * 2;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    bool is_valid = iconv(converter, &from, size, &end, &room) != (size_t)-1;
    iconv_close(converter);
    *size = (size_t)(end - to);
    return is_valid;
}

/* `to` may be `text`. Gives the new size. */
static size_t normalize(const char *text, size_t size, char *to)
{
    static const char mark[] = "\xef\xbb\xbf";
    size_t at = 0, length = 0;
    while (size - at >= strlen(mark) && memcmp(text + at, mark, strlen(mark)) == 0)
        at += strlen(mark);
    for (; at < size; at++) {
        if (text[at] != '\r')
            to[length++] = text[at];
        else if (at + 1 == size || text[at + 1] != '\n')
            to[length++] = '\n';
    }
    to[length] = '\0';
    return length;
}

static bool check_utf8(const char *name, const char *text, size_t size, GError **error)
{
    const char *bad;
    if (g_utf8_validate_len(text, size, &bad))
        return true;
    g_autofree char *place = text_file_place(name, text, (size_t)(bad - text));
    if (!*bad)
        return fail(error,
                    "%s: a NUL byte; this is not a text file, or is UTF-16 without a byte order "
                    "mark, so save it as UTF-8",
                    place);
    return fail(error,
                "%s: byte 0x%02x is not UTF-8; the file may be in Latin-1 or Windows-1252, "
                "so save it as UTF-8",
                place, (unsigned char)*bad);
}

char *text_file_decode(const char *name, const char *bytes, size_t size, GError **error)
{
    g_autofree char *encoding = marked_encoding(bytes, size);
    g_autofree char *text = g_try_malloc((encoding ? size * 2 : size) + 1);
    if (!text) {
        text_file_lacks_memory(name, error);
        return NULL;
    }
    if (encoding && !convert(encoding, bytes, &size, text)) {
        set_error(error, "%s: starts as %s, but is not valid; save it as UTF-8", name, encoding);
        return NULL;
    }
    size = normalize(encoding ? text : bytes, size, text);
    return check_utf8(name, text, size, error) ? g_steal_pointer(&text) : NULL;
}

/* Reads in pieces, since the file may be a pipe, or a device that never ends. */
static bool read_bytes(const char *path, FILE *file, char **bytes, size_t *size, GError **error)
{
    const size_t limit = (size_t)TEXT_FILE_LIMIT_MIB << 20;
    for (size_t room = 0; *size == room && *size <= limit;) {
        room = CLAMP(room * 2, BUFSIZ, limit + 1);
        char *larger = g_try_realloc(*bytes, room);
        if (!larger)
            return text_file_lacks_memory(path, error);
        *bytes = larger;
        *size += fread(*bytes + *size, 1, room - *size, file);
    }
    if (ferror(file))
        return fail(error, "%s: %s", path, g_strerror(errno));
    return *size <= limit ||
           fail(error, "%s: larger than the limit of %d MiB", path, TEXT_FILE_LIMIT_MIB);
}

char *text_file_read(const char *path, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        set_error(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autofree char *bytes = NULL;
    size_t size = 0;
    bool is_read = read_bytes(path, file, &bytes, &size, error);
    fclose(file);
    return is_read ? text_file_decode(path, bytes, size, error) : NULL;
}
