/* The suppression files of LeakSanitizer and valgrind, and the patterns of the first. */
#ifndef REPORT_LEAK_RULES_H
#define REPORT_LEAK_RULES_H

#include "config/policy/policy.h"

/* Adds the rules of a file in either format. */
bool leak_rules_read(struct policy *policy, const char *path, GError **error);
bool leak_rules_parse(struct policy *policy, const char *name, const char *text, GError **error);

/* Gives the rule a reason and a pattern, which live in `strings`. */
void leak_rule_set_pattern(struct suppression *rule, GStringChunk *strings, const char *pattern);

/* Matches anywhere in `text`, unless tied down by ^ or $; * stands for anything. */
bool leak_pattern_matches(const char *pattern, const char *text);

/* Whether the rule is another tool's, which goes by the stack alone. */
bool is_leak_rule(const struct suppression *rule);

bool leak_rule_matches(const struct suppression *rule, const struct context *context,
                       const struct viz_stack *stack);

#endif
