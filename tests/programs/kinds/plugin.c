/* A plugin, and a host that finds it through its own RUNPATH. */
#include "scenario.h"

#include <dlfcn.h>

#ifdef PLUGIN

void *plugin_exchange(void *block);

void *plugin_exchange(void *block)
{
    (void)arguments;
    leak();
    free(block);
    return malloc(64);
}

#else

static void use_plugin(void *plugin)
{
    CHECK(plugin);
    void *(*exchange)(void *) = (void *(*)(void *))dlsym(plugin, "plugin_exchange");
    for (int i = 0; i < 3; i++) {
        churn(1);
        free(exchange(malloc(200)));
    }
    dlclose(plugin);
}

static void runpath(void)
{
    use_plugin(dlopen("libplugin.so", RTLD_LAZY));
}

static void deep_binding(void)
{
    use_plugin(dlopen("libplugin.so", RTLD_LAZY | RTLD_DEEPBIND));
}

static void deleted_after_use(void)
{
    runpath();
    CHECK(remove("plugins/libplugin.so") == 0);
}

static void own_namespace(void)
{
    CHECK(dlmopen(LM_ID_NEWLM, "libm.so.6", RTLD_LAZY));
}

MAIN(SCENARIO(runpath), SCENARIO(deleted_after_use), SCENARIO(own_namespace),
     SCENARIO(deep_binding))

#endif
