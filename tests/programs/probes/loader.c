/* Loads the sprite library, uses it and unloads it, several times. */
#include "scenario.h"
#include "sprites.h"

#include <dlfcn.h>

#define FIND(library, name) ((__typeof__(name) *)dlsym(library, #name))

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    for (int level = 0; level < LEVELS; level++) {
        void *library = dlopen("./libsprites.so", RTLD_NOW);
        REQUIRE(library);
        struct sprite *sprite = FIND(library, sprite_new)(8, 8);
        FIND(library, sprite_draw)(sprite);
        if (makes("plugin") && level % 2)
            FIND(library, sprite_retain)(sprite); /* leak: plugin */
        FIND(library, sprite_release)(sprite);
        dlclose(library);
    }
    return 0;
}
