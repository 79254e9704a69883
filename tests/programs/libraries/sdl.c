/* Draws in a window, correctly unless it is told to leak a `block` or a `surface`. */
#include <SDL.h>

static void *volatile sink;

static __attribute__((noinline)) void leak(const char *what)
{
    if (!strcmp(what, "block"))
        sink = malloc(100); /* leak: block */
    if (!strcmp(what, "surface"))
        sink = SDL_CreateRGBSurface(0, 8, 8, 32, 0, 0, 0, 0); /* leak: surface */
    sink = NULL;
}

int main(int argc, char **argv)
{
    /* First, so that no pointer which the driver leaves dangling can lead to it. */
    leak(argc > 1 ? argv[1] : "");
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return 1;
    SDL_Window *window = SDL_CreateWindow("test", 0, 0, 64, 64, 0);
    SDL_Renderer *renderer = SDL_CreateRenderer(window, -1, 0);
    for (int frame = 0; frame < 10; frame++) {
        SDL_PumpEvents();
        SDL_RenderClear(renderer);
        SDL_RenderDrawLine(renderer, 0, 0, frame, frame);
        SDL_RenderPresent(renderer);
    }
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return renderer ? 0 : 1;
}
