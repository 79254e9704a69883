/* Knows nothing of libtrack. What each of two plugins takes, the other returns. */
#include <dlfcn.h>
#include <stdlib.h>

static void call(void *plugin, const char *name, const void *object)
{
    void (*function)(const void *) = plugin ? dlsym(plugin, name) : NULL;
    if (!function)
        abort();
    function(object);
}

int main(int argc, char **argv)
{
    static char objects[2];
    if (argc != 3)
        return 2;
    void *plugins[] = {dlopen(argv[1], RTLD_NOW), dlopen(argv[2], RTLD_NOW)};
    for (int i = 0; i < 2; i++) {
        call(plugins[i], "plugin_take", &objects[i]);
        call(plugins[!i], "plugin_return", &objects[i]);
    }
    return 0;
}
