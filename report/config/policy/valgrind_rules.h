/* The Memcheck:Leak rules of valgrind's suppression files. */
#ifndef REPORT_VALGRIND_RULES_H
#define REPORT_VALGRIND_RULES_H

#include "config/policy/policy.h"

struct rule_lines {
    const char *name, *rest;
    unsigned number; /* of the latest line */
};

/* The next line that is neither blank nor a comment, stripped; NULL at the end. Free it. */
char *rule_lines_next(struct rule_lines *lines);

/* Reads from after a "{" to its "}". A rule that is not about leaks is passed over. */
bool valgrind_rule_parse(struct policy *policy, const char *origin, struct rule_lines *lines,
                         GError **error);

/* `frames` are struct tool_frame. */
bool valgrind_callers_match(const char *callers, const GPtrArray *frames);

#endif
