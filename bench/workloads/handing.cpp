// Copies a shared_ptr about once in a microsecond of work, and leaks a few cycles.
#include <chrono>
#include <cstdio>
#include <memory>
#include <vector>

struct Entity {
    std::shared_ptr<Entity> target;
    unsigned state = 1;
};

__attribute__((noinline)) static void think(const std::shared_ptr<Entity> &entity)
{
    std::shared_ptr<Entity> held = entity; // NOLINT(performance-unnecessary-copy-initialization)
    for (int i = 0; i < 700; i++) {
        held->state = held->state * 1664525 + 1013904223;
        __asm__ volatile("" : : "r"(held->state));
    }
}

int main()
{
    const int levels = 20, rounds = 1000, entities = 100;
    auto start = std::chrono::steady_clock::now();
    for (int level = 0; level < levels; level++) {
        std::vector<std::shared_ptr<Entity>> all(entities);
        for (auto &entity : all)
            entity = std::make_shared<Entity>();
        for (int round = 0; round < rounds; round++)
            for (auto &entity : all)
                think(entity);
        all[3]->target = all[7];
        all[7]->target = all[3];
    }
    std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::printf("%.0f\n", levels * rounds * entities / time.count());
}
