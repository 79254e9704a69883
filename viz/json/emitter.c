/* Streams JSON, so that a large table is never held twice and integers keep all 64 bits. */
#include "json/emitter.h"

#include <inttypes.h>
#include <math.h>

static void put_string(const struct emitter *json, const char *text)
{
    FILE *file = json->file;
    g_autofree char *repaired =
        g_utf8_validate(text, -1, NULL) ? NULL : g_utf8_make_valid(text, -1);
    putc_unlocked('"', file);
    for (const char *at = repaired ? repaired : text; *at; at++) {
        unsigned char c = *at;
        if (c < ' ' || c == 0x7f || (c == '<' && json->is_in_html)) {
            fprintf(file, c == '\n' ? "\\n" : "\\u%04x", c);
            continue;
        }
        if (c == '"' || c == '\\')
            putc_unlocked('\\', file);
        putc_unlocked(c, file);
    }
    putc_unlocked('"', file);
}

static void break_line(struct emitter *json)
{
    putc_unlocked('\n', json->file);
    for (unsigned i = 0; i < 2 * json->depth; i++)
        putc_unlocked(' ', json->file);
}

static void begin_value(struct emitter *json, const char *key)
{
    if (json->has_members)
        fputs_unlocked(json->one_line_depth ? ", " : ",", json->file);
    if (json->depth && !json->one_line_depth)
        break_line(json);
    if (key) {
        put_string(json, key);
        fputs_unlocked(": ", json->file);
    }
    json->has_members = true;
}

void emit_open(struct emitter *json, const char *key, char bracket)
{
    begin_value(json, key);
    putc_unlocked(bracket, json->file);
    json->depth++;
    json->has_members = false;
}

void emit_open_line(struct emitter *json, const char *key, char bracket)
{
    emit_open(json, key, bracket);
    if (!json->one_line_depth)
        json->one_line_depth = json->depth;
}

void emit_close(struct emitter *json, char bracket)
{
    json->depth--;
    if (json->has_members && !json->one_line_depth)
        break_line(json);
    if (json->one_line_depth > json->depth)
        json->one_line_depth = 0;
    putc_unlocked(bracket, json->file);
    json->has_members = true;
    if (json->depth == 0)
        putc_unlocked('\n', json->file);
}

void emit_text(struct emitter *json, const char *key, const char *text)
{
    begin_value(json, key);
    if (text)
        put_string(json, text);
    else
        fputs_unlocked("null", json->file);
}

void emit_integer(struct emitter *json, const char *key, int64_t value)
{
    begin_value(json, key);
    fprintf(json->file, "%" PRId64, value);
}

void emit_number(struct emitter *json, const char *key, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    begin_value(json, key);
    fputs_unlocked(isfinite(value) ? g_ascii_formatd(text, sizeof text, "%.15g", value) : "null",
                   json->file);
}

void emit_flag(struct emitter *json, const char *key, bool value)
{
    begin_value(json, key);
    fputs_unlocked(value ? "true" : "false", json->file);
}
