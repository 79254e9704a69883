/* The list of built-in probes, whose texts are in builtin/. */
#include "config/probes/builtin.h"

#include "config/probes/builtin/cairo.json.h"
#include "config/probes/builtin/fd.json.h"
#include "config/probes/builtin/gl.json.h"
#include "config/probes/builtin/gobject.json.h"
#include "config/probes/builtin/gstreamer.json.h"
#include "config/probes/builtin/lua.json.h"
#include "config/probes/builtin/sdl.json.h"
#include "config/probes/builtin/vulkan.json.h"
#include "input/spelling.h"

const struct builtin_probe builtin_probes[] = {
    {"gobject", FILE_gobject_json},
    {"gstreamer", FILE_gstreamer_json},
    {"cairo", FILE_cairo_json},
    {"gl", FILE_gl_json},
    {"vulkan", FILE_vulkan_json},
    {"sdl", FILE_sdl_json},
    {"lua", FILE_lua_json},
    {"fd", FILE_fd_json},
    {0},
};

const struct builtin_probe *builtin_probe_find(const char *name)
{
    const struct builtin_probe *builtin = builtin_probes;
    while (builtin->name && !g_str_equal(builtin->name, name))
        builtin++;
    return builtin->name ? builtin : NULL;
}

bool builtin_probe_check_name(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(builtin_probes)];
    for (size_t i = 0; i < G_N_ELEMENTS(builtin_probes); i++)
        names[i] = builtin_probes[i].name;
    unsigned unused;
    return spelling_find(name, names, "probe", &unused, error);
}
