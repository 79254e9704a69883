/* An SDL game that forgets the background of each level, if it is given an argument. */
#include <SDL2/SDL.h>

enum { LEVELS = 12, TILES = 4 };

__attribute__((noinline)) static SDL_Texture *load_texture(SDL_Renderer *renderer, int side)
{
    SDL_Surface *image =
        SDL_CreateRGBSurfaceWithFormat(0, side, side, 32, SDL_PIXELFORMAT_ARGB8888);
    SDL_Texture *texture = SDL_CreateTextureFromSurface(renderer, image);
    SDL_FreeSurface(image);
    return texture;
}

static void play_level(SDL_Renderer *renderer, int frames, SDL_bool leaks)
{
    SDL_Texture *tiles[TILES];
    for (int i = 0; i < TILES; i++)
        tiles[i] = load_texture(renderer, 32);
    SDL_Texture *background = load_texture(renderer, 512); /* background */
    for (int frame = 0; frame < frames; frame++) {
        SDL_RenderCopy(renderer, background, NULL, NULL);
        for (int i = 0; i < TILES; i++)
            SDL_RenderCopy(renderer, tiles[i], NULL, &(SDL_Rect){8 * i, frame, 8, 8});
        SDL_RenderPresent(renderer);
    }
    for (int i = 0; i < TILES; i++)
        SDL_DestroyTexture(tiles[i]);
    if (!leaks)
        SDL_DestroyTexture(background);
}

int main(int argc, char **argv)
{
    (void)argv;
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return 1;
    SDL_Window *window = SDL_CreateWindow("levels", 0, 0, 64, 64, 0);
    SDL_Renderer *renderer = SDL_CreateRenderer(window, -1, 0);
    if (!renderer)
        return 1;
    for (int level = 0; level < LEVELS; level++)
        play_level(renderer, 6 + level % 3 * 2, argc > 1);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return 0;
}
