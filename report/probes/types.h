/* Reads the types of a probe file, and the parts that the rest of the file shares with them. */
#ifndef REPORT_PROBE_TYPES_H
#define REPORT_PROBE_TYPES_H

#include "input/json_file.h"

#include <probe_set.h>

struct reader {
    struct probe_set *set;
    struct probe *probe;
};

void read_type(const struct reader *reader, struct item item);

/* One string, or a list of them. */
void read_names(struct probe_set *set, struct item item, GPtrArray *names);
void read_functions(const struct reader *reader, struct item call, struct probe_rule *rule);

/* `inputs` are the probe_input that it may use. If it uses the result, the rule comes after. */
probe_expression read_expression(const struct reader *reader, struct item item, unsigned inputs,
                                 struct probe_rule *rule);

#endif
