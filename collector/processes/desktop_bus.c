/* Knows the bus by its launcher, and its services by their descent. */
#include "processes/desktop_bus.h"

#include <string.h>

bool desktop_bus_includes(const struct identity *identity, const struct identity *parent)
{
    const char *path = identity->executable;
    if (g_str_has_suffix(path, "/dbus-launch") && strstr(identity->command, " --autolaunch"))
        return true;
    /* The bus may also start a service of the user's. */
    return parent && parent->is_of_desktop_bus && g_str_has_prefix(path, "/usr/") &&
           !g_str_has_prefix(path, "/usr/local/");
}

bool desktop_bus_is_all_of(const GPtrArray *processes)
{
    for (guint i = 0; i < processes->len; i++)
        if (!((const struct process *)processes->pdata[i])->identity->is_of_desktop_bus)
            return false;
    return processes->len > 0;
}
