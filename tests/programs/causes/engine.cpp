/*
 * An engine on the standard library, with no annotations. Each argument names a mistake to make in
 * every level; with none it is correct. A comment marks the guilty line of each.
 */
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

static char **mistakes;

static bool makes(const char *mistake)
{
    for (char **word = mistakes; *word; word++)
        if (!std::strcmp(*word, mistake))
            return true;
    return false;
}

struct Texture {
    std::vector<unsigned char> pixels = std::vector<unsigned char>(64 * 1024);
};

struct Material {
    std::shared_ptr<Texture> albedo;
};

struct Entity {
    std::shared_ptr<Material> material;
    std::vector<std::shared_ptr<Entity>> children;
    std::weak_ptr<Entity> parent;
    std::shared_ptr<Entity> target;
    int health = 100;
};

struct HealthBar {
    int value = 100;
    std::vector<char> vertices = std::vector<char>(8192);
};

struct Widget {
    std::shared_ptr<Widget> parent;
    std::vector<std::shared_ptr<Widget>> children;
    std::function<void()> on_click;
    int clicks = 0;
};

struct Observer {
    virtual ~Observer() = default;
};

struct Achievements : Observer {
    std::vector<int> progress = std::vector<int>(500);
};

struct Tutorial : Observer {
    char hint[100];
};

static std::shared_ptr<Observer> make_observer(bool is_tutorial)
{
    if (is_tutorial)
        return std::make_shared<Tutorial>();
    return std::make_shared<Achievements>();
}

struct Node {
    std::unique_ptr<Node> left, right;
    char name[40];
};

struct Command {
    std::vector<char> before = std::vector<char>(1000);
};

struct Cache {
    std::unordered_map<std::string, std::weak_ptr<Texture>> textures;

    std::shared_ptr<Texture> load(const std::string &path)
    {
        auto texture = std::make_shared<Texture>();
        textures[path] = texture; // guilty: unpruned
        return texture;
    }

    void prune()
    {
        for (auto entry = textures.begin(); entry != textures.end();)
            entry = entry->second.expired() ? textures.erase(entry) : std::next(entry);
    }
};

struct Signal {
    std::unordered_map<int, std::function<void(int)>> handlers;
    int last = 0;

    int connect(std::function<void(int)> handler)
    {
        handlers[++last] = std::move(handler);
        return last;
    }
};

class Bus
{
    struct Subscription {
        int id;
        std::function<void(int)> handler;
    };
    std::map<std::string, std::vector<Subscription>> topics_;

public:
    static Bus &get()
    {
        static Bus bus;
        return bus;
    }

    void subscribe(const std::string &topic, int id, std::function<void(int)> handler)
    {
        topics_[topic].push_back({id, std::move(handler)});
    }

    void unsubscribe(const std::string &topic, int id)
    {
        auto &all = topics_[topic];
        all.erase(std::remove_if(all.begin(), all.end(), [id](auto &s) { return s.id == id; }),
                  all.end());
    }
};

// A tree like that of a JSON library, whose copies allocate at the line that asks for them.
struct Value {
    std::map<size_t, Value> *items = nullptr;

    Value() = default;
    Value(const Value &other) : items(other.items ? new auto(*other.items) : nullptr) {}
    Value(Value &&other) noexcept { std::swap(items, other.items); }
    ~Value() { delete items; }

    void take(Value &&item)
    {
        items = items ? items : new std::map<size_t, Value>;
        items->emplace(items->size(), std::move(item));
    }

    void append(const Value &item)
    {
        take(Value(item)); // guilty: journal
    }
};

// A hand-written container with two buffers.
struct Table {
    Command **entries = nullptr;
    int *index = nullptr;
    size_t count = 0, room = 0;

    void *enlarged(void *buffer, size_t each) const { return std::realloc(buffer, room * each); }

    void rebuild()
    {
        room += 16;
        void *larger[] = {enlarged(entries, sizeof(void *)), enlarged(index, sizeof(int))};
        entries = static_cast<Command **>(larger[0]);
        index = static_cast<int *>(larger[1]);
    }

    void add(Command *command)
    {
        if (count == room)
            rebuild();
        index[count] = 0;
        entries[count++] = command;
    }
};

static Table table;

struct Engine {
    Value journal;
    Cache cache;
    Signal tick;
    std::unordered_map<Material *, std::shared_ptr<Material>> batches;
    std::vector<std::shared_ptr<Entity>> selected, visible;
    std::list<std::shared_ptr<Observer>> observers;
    std::map<int, std::vector<std::unique_ptr<Command>>> queues;
    std::deque<std::unique_ptr<Command>> history;
    std::map<int, std::unique_ptr<Node>> trees;
    std::vector<double> samples;
    std::vector<std::function<void()>> listeners;
    std::vector<std::weak_ptr<Texture>> watched;
    std::vector<std::shared_ptr<Command>> scripts;
    std::unordered_map<int, std::shared_ptr<Entity>> by_number;
};

static std::unique_ptr<Node> grow_tree(int depth)
{
    auto node = std::make_unique<Node>();
    if (depth) {
        node->left = grow_tree(depth - 1);
        node->right = grow_tree(depth - 1);
    }
    return node;
}

struct Level {
    Engine &engine;
    int number;
    std::shared_ptr<Entity> root = std::make_shared<Entity>();
    std::vector<int> connections;

    std::shared_ptr<Entity> spawn(int skin)
    {
        auto entity = std::make_shared<Entity>();
        entity->material = std::make_shared<Material>();
        entity->material->albedo =
            engine.cache.load("levels/number/" + std::to_string(number * 100 + skin) + "/skin.png");
        entity->parent = root;
        root->children.push_back(entity);
        return entity;
    }

    Level(Engine &owner, int level) : engine(owner), number(level)
    {
        for (int i = 0; i < 8; i++) {
            auto entity = spawn(i);
            connections.push_back(
                engine.tick.connect([entity](int hit) { entity->health -= hit; }));
        }
    }

    ~Level()
    {
        for (int id : connections)
            engine.tick.handlers.erase(id);
    }

    void fight()
    {
        auto a = root->children[1], b = root->children[2], c = root->children[3];
        a->target = b;
        if (makes("cycle"))
            b->target = a;
        if (makes("lambda"))
            engine.tick.connect([a](int gain) { a->health += gain; }); // guilty: lambda
        if (makes("second"))
            engine.tick.connect([c](int gain) { c->health *= gain; }); // guilty: second
        if (makes("map"))
            engine.batches[b->material.get()] = b->material; // guilty: map
        if (makes("selected"))
            engine.selected.push_back(root->children[4]); // guilty: selected
        if (makes("visible"))
            engine.visible.push_back(root->children[5]); // guilty: visible
    }

    void listen()
    {
        if (makes("listener")) {
            auto hero = root->children[6];
            engine.watched.push_back(hero->material->albedo);
            engine.listeners.push_back([hero] { hero->health++; }); // guilty: listener
        }
        // The innocent entries vary in number, and their objects come from the same stack.
        for (int i = 0; i < 8; i++)
            engine.by_number.erase(-i - 1);
        for (int i = 0; i < number * 5 % 8; i++)
            engine.by_number[-i - 1] = root->children[i];
        if (makes("numbered"))
            engine.by_number[number] = root->children[7]; // guilty: numbered
        if (makes("indexed"))
            engine.visible.push_back(root->children[7]);
    }

    // Only the innocent line ever finds the vector full.
    void run_scripts()
    {
        auto &scripts = engine.scripts;
        size_t before = scripts.size();
        for (int i = 0; i < 40; i++)
            scripts.push_back(std::make_shared<Command>());
        scripts.resize(before);
        if (makes("script"))
            scripts.push_back(std::make_shared<Command>()); // guilty: script
    }

    void show_hud()
    {
        Bus &bus = Bus::get();
        for (int id = 0; id < 4; id++) {
            auto bar = std::make_shared<HealthBar>();
            bus.subscribe("damage", id, [bar](int hit) { bar->value -= hit; }); // guilty: bus
        }
        for (int id = 10; id < 30; id++)
            bus.subscribe("damage", id, [this](int hit) { root->health -= hit; });
        for (int id = makes("bus") ? 10 : 0; id < 30; id++)
            bus.unsubscribe("damage", id);
    }

    void show_dialog()
    {
        auto dialog = std::make_shared<Widget>();
        for (int i = 0; i < 3; i++) {
            dialog->children.push_back(std::make_shared<Widget>());
            if (makes("parent"))
                dialog->children.back()->parent = dialog;
        }
        if (makes("self"))
            dialog->on_click = [dialog] { dialog->clicks++; }; // guilty: self
    }

    void keep_books()
    {
        auto achievements = std::make_shared<Achievements>();
        engine.observers.push_back(achievements); // guilty: observer
        if (!makes("observer"))
            engine.observers.remove(achievements);
        for (int i = 0; makes("mixed") && i < 4; i++)
            engine.observers.push_back(make_observer(i % 2)); // guilty: mixed

        for (int i = 0; i < 6; i++)
            engine.queues[i % 3].push_back(std::make_unique<Command>()); // guilty: queues
        if (!makes("queues"))
            engine.queues.clear();

        for (int i = 0; i < 50; i++)
            engine.history.push_back(std::make_unique<Command>()); // guilty: history
        while (!makes("history") && engine.history.size() > 20)
            engine.history.pop_front();

        auto tree = grow_tree(3);
        engine.trees[makes("tree") ? number : 0] = std::move(tree); // guilty: tree

        Value turn, move;
        move.take(Value());
        for (int i = 0; i < 5; i++)
            turn.take(Value(move));
        if (makes("journal"))
            engine.journal.append(turn);
        for (int i = 0; makes("table") && i < 16; i++)
            table.add(new Command); // guilty: table

        if (makes("samples"))
            for (int i = 0; i < 1000; i++)
                engine.samples.push_back(i); // guilty: samples
        if (makes("dropped"))
            engine.trees[-1].reset(grow_tree(1).release()->left.release());
    }
};

extern "C" __attribute__((noinline)) void back_to_menu(Engine &engine)
{
    if (!makes("unpruned"))
        engine.cache.prune();
}

int main(int, char **argv)
{
    mistakes = argv + 1;
    auto engine = std::make_unique<Engine>();
    for (int number = 0; number < 30; number++) {
        {
            Level level(*engine, number);
            level.fight();
            level.listen();
            level.run_scripts();
            level.show_hud();
            level.show_dialog();
            level.keep_books();
        }
        back_to_menu(*engine);
    }
}
