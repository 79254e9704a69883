/* What all parts of a probe file are made of. Mistakes are left in the json_file. */
#ifndef REPORT_PROBE_READER_H
#define REPORT_PROBE_READER_H

#include "input/json_file.h"

#include <probe_set.h>

struct reader {
    struct probe_set *set;
    struct probe *probe;
};

/* One string, or a list of them. */
void read_names(struct probe_set *set, struct item item, GPtrArray *names);
void read_functions(const struct reader *reader, struct item call, struct probe_rule *rule);

/* As probe_compile. An absent item gives 0. */
probe_expression read_expression(const struct reader *reader, struct item item, unsigned inputs,
                                 struct probe_rule *rule);

/* The same for a text that is not in the file, such as a default. */
probe_expression reader_compile(const struct reader *reader, struct item place, const char *text,
                                unsigned inputs, struct probe_rule *rule);

#endif
