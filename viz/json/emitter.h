/* Streams JSON. Everywhere, `key` is the member's name, or NULL inside an array and at the top. */
#ifndef VIZ_EMITTER_H
#define VIZ_EMITTER_H

#include <viz.h>

/* Set `file` and zero the rest. */
struct emitter {
    FILE *file;
    const char *root; /* for the writer: source paths under it are relative; may be NULL */
    bool is_in_html;  /* in a script element, so no text may look like a tag */
    unsigned depth;
    unsigned one_line_depth; /* of the outermost open container that stays on one line, or 0 */
    bool has_members;
};

/* `bracket` is '{' or '[', and the matching one for emit_close. */
void emit_open(struct emitter *json, const char *key, char bracket);
void emit_open_line(struct emitter *json, const char *key, char bracket);
void emit_close(struct emitter *json, char bracket);

/* NULL gives null. Bytes that are not UTF-8 become U+FFFD. */
void emit_text(struct emitter *json, const char *key, const char *text);
void emit_integer(struct emitter *json, const char *key, int64_t value);
void emit_number(struct emitter *json, const char *key, double value);
void emit_flag(struct emitter *json, const char *key, bool value);

#endif
