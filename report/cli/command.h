/* What a command of `track` declares, and what it is given. commands.h lists them. */
#ifndef REPORT_COMMAND_H
#define REPORT_COMMAND_H

#include "core/context.h"

enum { EXIT_BAD_INPUT = 2 };

struct command_option {
    const char *name;
    const char *argument; /* its name in the help, or NULL for a flag */
    const char *help;
    const char *const *choices; /* for completion, ending with NULL; may be NULL */
    char letter;
    bool repeats;
};

/* Whether a command line to record may follow. */
enum command_program { PROGRAM_NEVER, PROGRAM_AFTER_DASHES, PROGRAM_ALWAYS };

struct invocation {
    const struct command *command;
    GPtrArray *operands;
    char **program;      /* or NULL */
    GHashTable *options; /* name to the GPtrArray of its values */
    struct settings *settings;
    const struct viz_format *format; /* of a reading command */
    GPtrArray *contexts;
    struct probe_set *probes; /* or NULL */
    char *source_root;        /* if set, paths are written relative to it, in JSON too */
    int status;               /* to exit with, if the command succeeds */
};

struct command {
    const char *name;
    const char *operands;                           /* as in the usage line */
    const char *summary;                            /* one line; NULL hides the command */
    const char *description;                        /* further help, already wrapped; may be NULL */
    const char *example;                            /* one command on each line */
    const struct command_option *options;           /* its own, ending with {0}; may be NULL */
    const struct command_option *recording_options; /* if it records a program; else NULL */
    unsigned min_operands, max_operands;
    enum command_program program;
    unsigned offers;    /* the viz_needs that its document meets */
    int failure_status; /* 0 means EXIT_BAD_INPUT */

    /*
     * A reading command has `read`, and with it --format, -o, --policy and the like. It returns a
     * document and prints nothing. Any other command has `act`.
     */
    struct viz_node *(*read)(struct invocation *invocation, GError **error);
    bool (*act)(struct invocation *invocation, GError **error);
    bool takes_settings; /* gives an acting command --policy, --wrapper, --set and the like */
};

/* NULL if there are fewer operands. */
const char *invocation_operand(const struct invocation *invocation, unsigned index);

/* NULL if the option was not given; "" for a flag that was. */
const char *invocation_option(const struct invocation *invocation, const char *name);

/* All values of an option that repeats, ending with NULL. */
const char *const *invocation_values(const struct invocation *invocation, const char *name);

/* These leave their result alone if the option was not given. `choices` ends with NULL. */
bool invocation_quantity(const struct invocation *invocation, const char *name, enum unit unit,
                         double *value, GError **error);
bool invocation_choice(const struct invocation *invocation, const char *name,
                       const char *const *choices, unsigned *index, GError **error);

/* Opens a record. It is checked for damage before the document is written, and closed after. */
struct context *invocation_open(struct invocation *invocation, const char *path, GError **error);

/* Whether any record turned out to be damaged while it was read. */
bool invocation_check_records(const struct invocation *invocation, GError **error);

/* One line on standard error, after "track: ". */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
