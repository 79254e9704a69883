// Leaks from the kinds of function that optimizers and compilers treat differently.
#include <track.h>

#include <cstdlib>

namespace game
{
struct Texture {
    int references;
};

namespace
{
Texture textures[8];
Texture *holders[8];
void *volatile blocks[2];

inline void retain(Texture *texture, Texture **holder)
{
    texture->references++;
    *holder = texture;
    track_ref(texture, holder);
}

void show_briefly(int index)
{
    retain(&textures[index], &holders[index]);
    track_unref(&textures[index], &holders[index]);
}

void bind_once(int index)
{
    retain(&textures[index], &holders[index]);
}

__attribute__((noinline)) void bind_cloned(int index, int unused)
{
    retain(&textures[index + unused], &holders[index]);
    blocks[1] = nullptr;
}
} // namespace

template <int Index>
struct Sprite {
    void show() { retain(&textures[Index], &holders[Index]); }
};

struct Level {
    __attribute__((noinline)) void load(int size)
    {
        blocks[0] = std::malloc(size);
        blocks[0] = nullptr;
    }
};
} // namespace game

const bool preloaded = (track_create(&preloaded, "Font", nullptr, 8), true);

int main(int argc, char **)
{
    using namespace game;
    for (int i = 0; i < 5; i++)
        track_create(&textures[i], "Texture", nullptr, 64);
    show_briefly(0);
    track_destroy(&textures[0]);
    bind_once(1);
    bind_cloned(2, 0);
    Sprite<3>().show();
    [argc] { retain(&textures[argc + 3], &holders[4]); }();
    for (int i = 0; i < 20; i++)
        Level().load(argc * 200);
    return 0;
}
