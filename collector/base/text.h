/* Makes any bytes fit to store as text. */
#ifndef COLLECTOR_BASE_TEXT_H
#define COLLECTOR_BASE_TEXT_H

/* A new string in which each byte that is not UTF-8 reads \xNN, so distinct texts stay distinct. */
char *text_escape_invalid(const char *bytes);

#endif
