/* The probes that come with track. */
#ifndef REPORT_BUILTIN_PROBES_H
#define REPORT_BUILTIN_PROBES_H

#include <glib.h>
#include <stdbool.h>

struct builtin_probe {
    const char *name, *text;
};

/* Ends with {0}. */
extern const struct builtin_probe builtin_probes[];

const struct builtin_probe *builtin_probe_find(const char *name);

/* Fails for an unknown name, suggesting the nearest. */
bool builtin_probe_check_name(const char *name, GError **error);

#endif
