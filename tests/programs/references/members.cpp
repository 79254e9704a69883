/* References that objects keep in their containers, bases and data. The argument chooses a case. */
#include <track.hpp>

#include <cstring>
#include <list>
#include <memory>
#include <vector>

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDelete*): the leaks are the point
namespace
{

bool with_holders = true;

struct Counted {
    int count = 0;
    explicit Counted(const char *type) { track_create(this, type, nullptr, 100); }
    virtual ~Counted() { track_destroy(this); }

    void retain(const void *holder)
    {
        count++;
        track_ref(this, with_holders ? holder : nullptr);
    }

    void release(const void *holder)
    {
        track_unref(this, with_holders ? holder : nullptr);
        if (--count == 0)
            delete this;
    }
};

template <class T>
struct Ptr {
    T *target;
    explicit Ptr(T *to) : target(to) { target->retain(this); }
    Ptr(const Ptr &other) : Ptr(other.target) {}
    ~Ptr() { target->release(this); }
    T *operator->() const { return target; }
};

struct Texture : Counted {
    Texture() : Counted("Texture") {}
};

struct Layered {
    Ptr<Texture> base{new Texture};
    virtual ~Layered() = default;
};

/* Its name, the address of Counted, is not the start of its block. */
struct Material : Layered, Counted {
    std::list<Ptr<Texture>> layers;
    Material() : Counted("Material") { layers.emplace_back(new Texture); }
};

struct Sprite : Counted {
    Ptr<Texture> image;
    Sprite() : Counted("Sprite"), image(new Texture) {}
};

struct World;

struct Node : Counted {
    std::vector<Ptr<Node>> links;
    World *world = nullptr;
    Node() : Counted("Node") {}
};

struct World {
    std::vector<Ptr<Node>> nodes;
};

template <class T>
struct Slot {
    explicit Slot(T *target) { target->retain(&with_holders); /* in_template */ }
};

void in_template()
{
    Ptr<Texture> texture(new Texture);
    Slot<Texture> slot(texture.target);
}

void pins()
{
    Ptr<Material> used(new Material), forgotten(new Material);
    forgotten->retain(&with_holders); /* pins */
}

void anonymous()
{
    with_holders = false;
    for (int i = 0; i < 20; i++) {
        Ptr<Sprite> sprite(new Sprite);
        if (i == 7)
            sprite->retain(nullptr); /* anonymous */
    }
}

void cycle()
{
    Ptr<Node> parent(new Node), child(new Node);
    parent->links.push_back(child);
    child->links.push_back(parent); /* cycle */
}

struct Level : Counted {
    std::vector<std::unique_ptr<Texture>> textures;
    Level() : Counted("Level") {}
};

void uncounted()
{
    Level visited;
    auto *level = new Level; /* uncounted */
    for (int i = 0; i < 3; i++)
        level->textures.emplace_back(new Texture);
}

void back_pointer()
{
    auto *world = new World;
    Ptr<Node> node(new Node);
    node->world = world;
    world->nodes.push_back(node); /* back_pointer */
}

void kept()
{
    Ptr<Node> root(new Node), leaf(new Node);
    root->links.push_back(leaf);
    root->retain(&with_holders);
    track_keep(static_cast<Counted *>(root.target));
}

void kept_parent()
{
    static int game, level;
    track_create(&game, "Game", nullptr, 1);
    track_keep(&game);
    track::parent_scope scope(&game);
    track_create(&level, "Level", nullptr, 100); /* kept_parent */
}

void revived()
{
    static int font, title, caption;
    track_create(&font, "Font", nullptr, 100);
    track_destroy(&font);
    track_ref(&font, &title); /* revived */
    track_ref(&font, &caption);
}

void many()
{
    for (uint64_t i = 0; i < 500; i++)
        track_ref(track_id("Texture", i), track_id("Cache", 0));
}

void many_and_kept()
{
    track_create(track_id("Cache", 0), "Cache", nullptr, 1);
    track_keep(track_id("Cache", 0));
    for (uint64_t i = 0; i < 500; i++)
        track_ref(track_id("Texture", i), track_id("Shelf", 0));
}

track_table *table;
track::handle<int> logo;

track_handle adopt(const char *key)
{
    track_table_desc desc = {};
    desc.size = sizeof desc;
    desc.type = "Asset";
    table = table ? table : track_table_new(&desc);
    return track_adopt(table, key, new int, 100);
}

void bound_to_data()
{
    track_handle material = adopt("stone"); /* bound_to_data */
    track_bind(adopt("grain"), track_get(material));
}

void release_link(void *data, void * /*user*/)
{
    track_release(*static_cast<track_handle *>(data));
}

/* Freeing the table unloads one, whose unload function then lets go of the other. */
void evicted_cycle()
{
    static track_handle links[2];
    track_table_desc desc = {};
    desc.size = sizeof desc;
    desc.unload = release_link;
    track_table *nodes = track_table_new(&desc);
    track_handle first = track_adopt(nodes, "first", &links[0], 100);
    track_handle second = track_adopt(nodes, "second", &links[1], 100);
    links[0] = track_copy(second);
    links[1] = track_copy(first); /* evicted_cycle */
    track_bind(links[1], &links[1]);
    track_bind(links[0], &links[0]);
    track_release(first);
    track_release(second);
    track_table_free(nodes);
}

void global_handle()
{
    logo.reset(adopt("logo"));
    track_release(logo.raw()); /* global_handle */
}

} // namespace

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)();
    } cases[] = {{"pins", pins},
                 {"revived", revived},
                 {"uncounted", uncounted},
                 {"in_template", in_template},
                 {"anonymous", anonymous},
                 {"cycle", cycle},
                 {"back_pointer", back_pointer},
                 {"kept", kept},
                 {"kept_parent", kept_parent},
                 {"many", many},
                 {"many_and_kept", many_and_kept},
                 {"bound_to_data", bound_to_data},
                 {"evicted_cycle", evicted_cycle},
                 {"global_handle", global_handle}};
    for (const auto &one : cases)
        if (argc > 1 && strcmp(argv[1], one.name) == 0)
            one.run();
}
// NOLINTEND(clang-analyzer-cplusplus.NewDelete*)
