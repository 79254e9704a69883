/*
 * With -DLIBRARY, a stand-in for the graphics libraries. Otherwise a program that shows 20 frames
 * in the way that its argument names, and allocates a lot in one of them.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <track.h>

typedef int swap_function(void *display, void *surface);
typedef void *lookup_function(void *handle, const char *name);

swap_function eglSwapBuffers, SDL_GL_SwapWindow;
lookup_function vkGetInstanceProcAddr;

#ifdef LIBRARY

int eglSwapBuffers(void *display, void *surface)
{
    return display == surface;
}

int SDL_GL_SwapWindow(void *display, void *surface)
{
    return eglSwapBuffers(display, surface);
}

static int present(void *queue, void *images)
{
    return queue == images;
}

static void *look_up_in_device(void *device, const char *name)
{
    return !device && strcmp(name, "vkQueuePresentKHR") == 0 ? (void *)present : NULL;
}

void *vkGetInstanceProcAddr(void *instance, const char *name)
{
    return !instance && strcmp(name, "vkGetDeviceProcAddr") == 0 ? (void *)look_up_in_device : NULL;
}

#else

enum { FRAMES = 20 };

static swap_function *find_swap(const char *way)
{
#ifdef LINKED
    return strcmp(way, "nested") == 0 ? SDL_GL_SwapWindow : eglSwapBuffers;
#else
    if (dlsym(RTLD_DEFAULT, "eglSwapBuffers"))
        exit(1);
    void *library = dlopen("./libEGL.so.1", RTLD_NOW);
    if (strcmp(way, "looked-up") != 0)
        return (swap_function *)dlsym(library, "eglSwapBuffers");
    lookup_function *in_instance = (lookup_function *)dlsym(library, "vkGetInstanceProcAddr");
    lookup_function *in_device = (lookup_function *)in_instance(NULL, "vkGetDeviceProcAddr");
    if (in_device(NULL, "eglSwapBuffers"))
        exit(1);
    return (swap_function *)in_device(NULL, "vkQueuePresentKHR");
#endif
}

int main(int argc, char **argv)
{
    swap_function *swap = find_swap(argv[argc - 1]);
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < (frame == FRAMES / 2 ? 500 : 1); i++) {
            void *volatile block = malloc(16);
            free(block);
        }
        if (swap(argv, argv) != 1)
            return 1;
        track_frame();
    }
    return 0;
}

#endif
