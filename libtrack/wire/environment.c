/* Adds the recorder to an environment, or takes it out where the loader would complain. */
#include "environment.h"

#include "recorder.h"
#include "switches.h"

#include <string.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD"
#define ASAN_OPTIONS "ASAN_OPTIONS"
#define ASAN_ANY_ORDER "verify_asan_link_order=0"

static const struct {
    const char *name, *variable;
} switches[] = {
#define X(name, value) {name, name "=" value},
    WIRE_ALLOCATOR_SWITCHES(X)
#undef X
};

enum { SWITCH_COUNT = sizeof switches / sizeof *switches };

struct changes {
    const char *preload, *asan_options; /* the old values, never NULL */
    const char *recorder_at;            /* inside `preload`, or NULL */
    bool adds_recorder, removes_recorder, adds_collector, adds_asan_option;
    unsigned added_switches; /* a bit for each */
};

static const char *value_if_named(const char *variable, const char *name)
{
    size_t length = strlen(name);
    return strncmp(variable, name, length) == 0 && variable[length] == '=' ? variable + length + 1
                                                                           : NULL;
}

const char *wire_environment_get(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++) {
        const char *value = value_if_named(*environment, name);
        if (value)
            return value;
    }
    return NULL;
}

static const char *find_in_list(const char *list, const char *path)
{
    while (*list) {
        size_t length = strcspn(list, ": ");
        if (length == strlen(path) && memcmp(list, path, length) == 0)
            return list;
        list += length + (list[length] != '\0');
    }
    return NULL;
}

static struct changes plan(char *const *environment, const struct wire_launch *launch)
{
    struct changes changes = {
        .preload = wire_environment_get(environment, PRELOAD) ?: "",
        .asan_options = wire_environment_get(environment, ASAN_OPTIONS) ?: "",
    };
    bool loadable = launch->program != WIRE_PROGRAM_FOREIGN && access(launch->recorder, R_OK) == 0;
    const char *collector = wire_environment_get(environment, WIRE_COLLECTOR_VARIABLE);
    changes.recorder_at = find_in_list(changes.preload, launch->recorder);
    /* Another collector is another `track run`, which has chosen a recorder of its own. */
    bool ours = !collector || strcmp(collector, launch->collector) == 0;
    changes.adds_recorder = loadable && !changes.recorder_at && ours;
    changes.removes_recorder = !loadable && changes.recorder_at;
    changes.adds_collector = loadable && !collector;
    changes.adds_asan_option =
        launch->program == WIRE_PROGRAM_NEEDS_ASAN && !strstr(changes.asan_options, ASAN_ANY_ORDER);
    for (unsigned i = 0; loadable && i < SWITCH_COUNT; i++)
        changes.added_switches |= (unsigned)!wire_environment_get(environment, switches[i].name)
                                  << i;
    return changes;
}

static bool changes_anything(const struct changes *changes)
{
    return changes->adds_recorder || changes->removes_recorder || changes->adds_collector ||
           changes->adds_asan_option || changes->added_switches;
}

static size_t pointers_needed(char *const *environment)
{
    const size_t added_and_terminator = 4 + SWITCH_COUNT;
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count + added_and_terminator;
}

size_t wire_environment_room(char *const *environment, const struct wire_launch *launch)
{
    struct changes changes = plan(environment, launch);
    if (!changes_anything(&changes))
        return 1;
    size_t bytes = sizeof(PRELOAD "=:") + strlen(launch->recorder) + strlen(changes.preload) +
                   sizeof(WIRE_COLLECTOR_VARIABLE "=") + strlen(launch->collector) +
                   sizeof(ASAN_OPTIONS "=" ASAN_ANY_ORDER ":") + strlen(changes.asan_options);
    return pointers_needed(environment) + bytes / sizeof(char *) + 1;
}

/* Writes "NAME=first:rest" and gives the byte after its terminator. */
static char *write_variable(char *at, const char *name_and_sign, const char *first,
                            const char *rest)
{
    at = stpcpy(stpcpy(at, name_and_sign), first);
    if (*rest)
        at = stpcpy(stpcpy(at, ":"), rest);
    return at + 1;
}

static char *write_preload(char *at, const struct changes *changes, const char *recorder)
{
    if (changes->adds_recorder)
        return write_variable(at, PRELOAD "=", recorder, changes->preload);
    at = mempcpy(stpcpy(at, PRELOAD "="), changes->preload,
                 (size_t)(changes->recorder_at - changes->preload));
    return stpcpy(at, changes->recorder_at + strlen(recorder)) + 1;
}

char *const *wire_environment_build(char *const *environment, const struct wire_launch *launch,
                                    char **room, size_t room_size)
{
    struct changes changes = plan(environment, launch);
    if (room_size == 1)
        return environment;
    bool new_preload = changes.adds_recorder || changes.removes_recorder;
    char *text = (char *)(room + pointers_needed(environment));
    char **next = room;
    for (; environment && *environment; environment++)
        if (!(new_preload && value_if_named(*environment, PRELOAD)) &&
            !(changes.adds_asan_option && value_if_named(*environment, ASAN_OPTIONS)))
            *next++ = *environment;
    if (new_preload) {
        *next++ = text;
        text = write_preload(text, &changes, launch->recorder);
    }
    if (changes.adds_collector) {
        *next++ = text;
        text = write_variable(text, WIRE_COLLECTOR_VARIABLE "=", launch->collector, "");
    }
    if (changes.adds_asan_option) {
        *next++ = text;
        write_variable(text, ASAN_OPTIONS "=", ASAN_ANY_ORDER, changes.asan_options);
    }
    for (unsigned i = 0; i < SWITCH_COUNT; i++)
        if (changes.added_switches >> i & 1)
            *next++ = (char *)switches[i].variable;
    *next = NULL;
    return room;
}
