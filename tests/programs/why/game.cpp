/* A game without annotations, but for its cycles. The argument chooses what it keeps of each level.
 */
#include <cstdlib>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <sys/wait.h>
#include <track.h>
#include <unistd.h>
#include <vector>

namespace art
{
struct Texture {
    std::vector<char> pixels = std::vector<char>(65536);
};
template <class T>
struct Atlas {
    T cells[100];
};
} // namespace art

struct Material {
    std::shared_ptr<art::Texture> albedo;
};
struct Entity {
    std::shared_ptr<Material> material;
    std::shared_ptr<Entity> target;
};
struct Score {
    long points[4];
};
struct Engine {
    std::vector<std::weak_ptr<art::Texture>> cache;
    std::map<int, std::function<void()>> handlers;
    std::map<int, std::shared_ptr<Material>> batches;
    std::map<int, Score> scores;
    std::shared_ptr<Material> last_bound;
};
struct Sound {
    char samples[1000];
};

std::shared_ptr<Material> g_preview;
std::unique_ptr<art::Atlas<int>> g_atlas;
Sound *g_music, *g_jingle;

__attribute__((noinline)) std::shared_ptr<Entity> spawn(Engine &engine)
{
    auto entity = std::make_shared<Entity>();
    entity->material = std::make_shared<Material>();
    entity->material->albedo = std::make_shared<art::Texture>(); /* makes textures */
    engine.cache.push_back(entity->material->albedo);
    return entity;
}

__attribute__((noinline)) void play(Engine &engine, const std::string &keep, int level)
{
    auto hero = spawn(engine), foe = spawn(engine);
    hero->target = foe;
    if (keep == "cycle")
        foe->target = hero; /* allocates nothing */
    if (keep == "lambda")
        engine.handlers[level] = [foe] {}; /* subscribes */
    if (keep == "map")
        engine.batches[level] = foe->material; /* batches */
    if (keep == "once" && level == 0)
        engine.last_bound = foe->material;
    if (keep == "shared" && level == 0)
        g_preview = engine.last_bound = foe->material;
    engine.scores[0].points[0]++;
}

__attribute__((noinline)) void load_sounds()
{
    static Sound **volatile places[] = {&g_music, &g_jingle};
    for (volatile int i = 0; i < 2; i = i + 1) {
        *places[i] = new Sound;
        track_create(*places[i], "audio::Clip", i ? "jingle.ogg" : "music.ogg", sizeof(Sound));
        track_ref(*places[i], places[i]);
    }
}

int main(int argc, char **argv)
{
    std::string keep = argv[1];
    if (keep == "fork") {
        if (fork() == 0)
            return !(g_atlas = std::make_unique<art::Atlas<int>>());
        wait(nullptr);
    }
    if (keep == "sounds")
        load_sounds();
    auto engine = std::make_unique<Engine>();
    for (int level = 0; level < 10; level++) {
        play(*engine, keep, level);
        track_cycle(argc > 2 ? argv[2] : "menu");
    }
}
