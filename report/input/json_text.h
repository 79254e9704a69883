/* Turns JSON with comments into cJSON's tree, or says where it is wrong. */
#ifndef REPORT_JSON_TEXT_H
#define REPORT_JSON_TEXT_H

#include "input/error.h"

#include <cJSON.h>

/* Blanks the comments in `text`, which is UTF-8. Errors begin with "name:line:column". */
cJSON *json_text_parse(const char *name, char *text, GError **error);

/* Where the key of this number begins, counting from 0 through a text that was parsed. */
size_t json_text_find_key(const char *text, size_t number);

#endif
