// Keeps about as many heap blocks as its argument says, in the containers that an engine would use.
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{

struct Material {
    int shader = 0;
};

struct Component {
    virtual ~Component() = default;
};

struct Mesh : Component {
    std::shared_ptr<Material> material;
};

struct Entity {
    std::string name = std::string(24, 'e');
    std::unique_ptr<Component> component;
    std::vector<std::shared_ptr<Entity>> children;
    std::weak_ptr<Entity> parent;
    Entity *target = nullptr;
};

struct World {
    std::shared_ptr<Entity> root = std::make_shared<Entity>();
    std::unordered_map<size_t, std::function<void()>> handlers;
} world;

} // namespace

int main(int argc, char **argv)
{
    const size_t blocks_for_ten_entities = 38, entities_for_each_material = 10;
    size_t count =
        (argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 0) * 10 / blocks_for_ten_entities;
    std::minstd_rand random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): every run is the same
    std::vector<std::shared_ptr<Entity>> all{world.root};
    std::vector<std::shared_ptr<Material>> materials;
    for (size_t i = 0; i < count; i++) {
        if (i % entities_for_each_material == 0)
            materials.push_back(std::make_shared<Material>());
        auto entity = std::make_shared<Entity>();
        auto *mesh = new Mesh;
        entity->component.reset(mesh);
        mesh->material = materials[random() % materials.size()];
        entity->target = all[random() % all.size()].get();
        const auto &parent = all[random() % all.size()];
        entity->parent = parent;
        parent->children.push_back(entity);
        if (i % entities_for_each_material == 0)
            world.handlers[i] = [entity] { entity->target = nullptr; };
        all.push_back(entity);
    }
    std::printf("%zu\n", count);
}
