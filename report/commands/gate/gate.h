/* The state of one judgement, shared by the parts of track gate. */
#ifndef REPORT_GATE_H
#define REPORT_GATE_H

#include "cli/command.h"
#include "commands/gate/baseline.h"

struct gate {
    struct invocation *invocation;
    struct policy *policy;
    struct baseline *baseline; /* or NULL */
    struct findings *findings;
    GPtrArray *searches; /* one for each record, under a baseline */
    struct viz_node *checks;
    int command_status;        /* 0 without a command */
    bool has_gaps, is_sampled; /* in any record */
    enum viz_outcome verdict;
};

extern const struct command_option gate_options[];

/* Leaves the records to judge in the invocation. `status` gets the command's, or 0. */
typedef bool subjects_opener(struct invocation *invocation, int *status, GError **error);

struct viz_node *gate_run(struct invocation *invocation, subjects_opener *open_subjects,
                          GError **error);

/* Adds checks on the record that was searched last, for whatever keeps it from vouching. */
void gate_check_record(struct gate *gate, struct context *context);

/* Says that no record had gaps, if so: a verdict always has at least one check. */
void gate_check_completeness(struct gate *gate);

/* The worst outcome of the checks so far. */
enum viz_outcome gate_checks_outcome(const struct gate *gate);

/* "The gate fails: 1 finding failed, 2 warnings." */
char *gate_summary(const struct gate *gate);

/* The verdict and its grounds. */
struct viz_node *gate_show(const struct gate *gate);

#endif
