/* The mistakes that users of SDL2 and its companions make. */
#include "scenario.h"

#include <SDL.h>
#include <SDL_image.h>
#include <SDL_mixer.h>
#include <SDL_ttf.h>

static SDL_Renderer *renderer;

static bool leaks(const char *name)
{
    return makes(name) || makes("all");
}

static void use_surfaces(void)
{
    SDL_Surface *drawn = SDL_CreateRGBSurface(0, 32, 16, 32, 0, 0, 0, 0); /* leak: surface */
    REQUIRE(drawn && SDL_SaveBMP(drawn, "wall.bmp") == 0 && IMG_SavePNG(drawn, "wall.png") == 0);
    SDL_Surface *loaded = IMG_Load("wall.png"); /* leak: image */
    REQUIRE(loaded);
    SDL_FreeSurface(SDL_LoadBMP("wall.bmp"));
    SDL_DestroyTexture(SDL_CreateTextureFromSurface(renderer, loaded));
    if (!leaks("surface"))
        SDL_FreeSurface(drawn);
    if (!leaks("image"))
        SDL_FreeSurface(loaded);
}

static void use_texture(void)
{
    SDL_Texture *wall = IMG_LoadTexture(renderer, "wall.png"); /* leak: texture */
    REQUIRE(wall && SDL_RenderCopy(renderer, wall, NULL, NULL) == 0);
    Uint32 pixel;
    SDL_RenderReadPixels(renderer, &(SDL_Rect){0, 0, 1, 1}, 0, &pixel, sizeof pixel);
    if (!makes("texture"))
        SDL_DestroyTexture(wall);
}

static void use_font(void)
{
    TTF_Font *font = TTF_OpenFont(getenv("FONT"), 12); /* leak: font */
    REQUIRE(font);
    SDL_Surface *label = TTF_RenderUTF8_Blended(font, "Score", (SDL_Color){0}); /* leak: label */
    if (!leaks("label"))
        SDL_FreeSurface(label);
    if (!leaks("font"))
        TTF_CloseFont(font);
}

static void use_audio(void)
{
    /* 1,000 bytes of silence, in the mixer's own format. */
    static const char wave[1044] =
        "RIFF\x0c\4\0\0WAVEfmt \x10\0\0\0\1\0\1\0\x40\x1f\0\0\x80\x3e\0\0"
        "\2\0\x10\0data\xe8\3\0";
    Mix_Chunk *step = Mix_LoadWAV_RW(SDL_RWFromConstMem(wave, sizeof wave), 1); /* leak: chunk */
    Mix_Music *tune = Mix_LoadMUS_RW(SDL_RWFromConstMem(wave, sizeof wave), 1); /* leak: music */
    SDL_AudioStream *voice =
        SDL_NewAudioStream(AUDIO_U8, 1, 8000, AUDIO_U8, 2, 8000); /* leak: stream */
    REQUIRE(step && tune && voice);
    if (!leaks("chunk"))
        Mix_FreeChunk(step);
    if (!leaks("music"))
        Mix_FreeMusic(tune);
    if (!leaks("stream"))
        SDL_FreeAudioStream(voice);
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    REQUIRE(SDL_Init(SDL_INIT_VIDEO | SDL_INIT_AUDIO) == 0 && TTF_Init() == 0);
    REQUIRE(Mix_OpenAudioDevice(8000, AUDIO_S16LSB, 1, 256, NULL, 0) == 0);
    SDL_Window *window = SDL_CreateWindow("", 0, 0, 64, 64, 0);
    renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_SOFTWARE);
    for (int i = 0; i < LEVELS; i++) /* The renderer frees these. */
        REQUIRE(SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGB565, 0, 8, 8));
    for (int level = 0; level < LEVELS; level++) {
        use_surfaces();
        use_texture();
        use_font();
        use_audio();
        SDL_RenderPresent(renderer);
    }
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    Mix_CloseAudio();
    TTF_Quit();
    IMG_Quit();
    SDL_Quit();
    return 0;
}
