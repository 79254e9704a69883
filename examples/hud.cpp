// Plain C++ with no annotations. Each level subscribes its health bars to an event bus, and one
// kind of subscription is never taken back. The bus frees everything at exit, so nothing is lost.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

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

    void publish(const std::string &topic, int amount)
    {
        for (const Subscription &subscription : topics_[topic])
            subscription.handler(amount);
    }
};

struct HealthBar {
    int value = 100;
    std::vector<float> vertices = std::vector<float>(2048);
};

class Hud
{
    static constexpr int players = 4;
    Bus &bus = Bus::get();

public:
    Hud()
    {
        for (int id = 0; id < players; id++) {
            auto bar = std::make_shared<HealthBar>();
            bus.subscribe("heal", id, [bar](int amount) { bar->value += amount; });
            bus.subscribe("damage", id, [bar](int amount) { bar->value -= amount; });
        }
    }

    ~Hud()
    {
        for (int id = 0; id < players; id++)
            bus.unsubscribe("heal", id);
    }
};

static void play_level()
{
    Hud hud;
    Bus::get().publish("damage", 3);
    Bus::get().publish("heal", 1);
}

// `--cycle-on menu` tells track that the game is back in the same state at each call of this.
__attribute__((noinline)) void menu()
{
    Bus::get().publish("menu", 0);
}

int main()
{
    for (int level = 0; level < 30; level++) {
        play_level();
        menu();
    }
}
