// Entities on std::shared_ptr, two of which come to own each other in each level.
#include <memory>
#include <vector>

struct Entity {
    std::vector<char> mesh = std::vector<char>(4096);
    std::shared_ptr<Entity> target;
};

__attribute__((noinline)) static void fight(std::vector<std::shared_ptr<Entity>> &all, bool leaks)
{
    auto hunter = all[3], prey = all[7]; // NOLINT(performance-unnecessary-copy-initialization)
    hunter->target = prey;
    if (leaks)
        prey->target = hunter; // GUILTY
}

int main(int argc, char ** /*argv*/)
{
    for (int level = 0; level < 30; level++) {
        std::vector<std::shared_ptr<Entity>> all(10);
        for (auto &entity : all)
            entity = std::make_shared<Entity>();
        fight(all, argc > 1 && level % 2);
    }
}
