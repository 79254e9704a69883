/* The table of commands. */
#include "commands/list.h"

#include "input/spelling.h"

const struct command *const command_table[] = {
#define X(name) &command_##name,
    COMMANDS(X)
#undef X
        NULL,
};

const struct command *command_by_name(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(command_table)] = {0};
    for (unsigned i = 0, listed = 0; command_table[i]; i++) {
        if (g_str_equal(name, command_table[i]->name))
            return command_table[i];
        if (command_table[i]->summary)
            names[listed++] = command_table[i]->name;
    }
    unsigned unused;
    spelling_find(name, names, "command", &unused, error);
    return NULL;
}
