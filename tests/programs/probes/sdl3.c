/* The mistakes that users of SDL3 make. */
#include "scenario.h"

#include <SDL3/SDL.h>

static void play_level(SDL_Renderer *renderer)
{
    static const SDL_AudioSpec format = {SDL_AUDIO_S16, 1, 8000};
    SDL_Surface *drawn = SDL_CreateSurface(32, 16, SDL_PIXELFORMAT_RGBA32);      /* leak: surface */
    SDL_Surface *shot = SDL_RenderReadPixels(renderer, &(SDL_Rect){0, 0, 4, 4}); /* leak: shot */
    SDL_Texture *wall = SDL_CreateTextureFromSurface(renderer, drawn);           /* leak: texture */
    SDL_AudioStream *voice = SDL_CreateAudioStream(&format, &format);            /* leak: stream */
    REQUIRE(drawn && shot && wall && voice);
    if (!makes("all")) {
        SDL_DestroySurface(drawn);
        SDL_DestroySurface(shot);
    }
    if (!makes("texture"))
        SDL_DestroyTexture(wall);
    if (!makes("stream"))
        SDL_DestroyAudioStream(voice);
    SDL_RenderPresent(renderer);
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    SDL_Window *window;
    SDL_Renderer *renderer;
    REQUIRE(SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO));
    REQUIRE(SDL_CreateWindowAndRenderer("", 64, 64, 0, &window, &renderer));
    /* SDL_Quit frees all of these. */
    REQUIRE(SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGB565, SDL_TEXTUREACCESS_STATIC, 8, 8));
    REQUIRE(SDL_OpenAudioDeviceStream(SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, NULL, NULL, NULL));
    REQUIRE(SDL_OpenAudioDevice(SDL_AUDIO_DEVICE_DEFAULT_PLAYBACK, NULL));
    for (int level = 0; level < LEVELS; level++)
        play_level(renderer);
    SDL_Quit();
    return 0;
}
