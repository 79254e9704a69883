/* LeakSanitizer's patterns. */
#ifndef REPORT_LEAK_RULES_H
#define REPORT_LEAK_RULES_H

#include <viz.h>

/* Matches anywhere in `text`, unless tied down by ^ or $; * stands for anything. */
bool leak_pattern_matches(const char *pattern, const char *text);

/* Tries the function, file and module of every frame. */
bool leak_pattern_matches_stack(const char *pattern, const struct viz_stack *stack);

#endif
