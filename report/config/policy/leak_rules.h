/* LeakSanitizer's suppression files and their patterns. */
#ifndef REPORT_LEAK_RULES_H
#define REPORT_LEAK_RULES_H

#include "config/policy/policy.h"

/* Adds the rules of a LeakSanitizer suppression file. */
bool leak_rules_read(struct policy *policy, const char *path, GError **error);
bool leak_rules_parse(struct policy *policy, const char *name, const char *text, GError **error);

/* Matches anywhere in `text`, unless tied down by ^ or $; * stands for anything. */
bool leak_pattern_matches(const char *pattern, const char *text);

/* Tries the function, file and module of every frame. */
bool leak_pattern_matches_stack(const char *pattern, const struct viz_stack *stack);

#endif
