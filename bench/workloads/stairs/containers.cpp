// Standard containers that are filled in each cycle. Each is bounded, and then full within two
// thirds of the run, or else it leaks.
//
// Usage: containers SEED CYCLES [leaks|innocent]. Prints the truth and the class of each.
#include <track.h>

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <queue>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

struct Container {
    size_t most = SIZE_MAX; // entries
    int lifetime = 1 << 30; // in cycles
    int pace = 1;
    bool varies = false;

    virtual ~Container() = default;
    virtual void add(int key, int now) = 0;
};

struct Asset {
    char pixels[200];
};

struct LruCache : Container {
    std::list<std::pair<int, Asset>> order;
    std::unordered_map<int, decltype(order)::iterator> index;

    void add(int key, int /*now*/) override
    {
        order.emplace_front(key, Asset{});
        index[key] = order.begin();
        if (order.size() > most) {
            index.erase(order.back().first);
            order.pop_back();
        }
    }
};

struct SharedCache : Container {
    std::unordered_map<std::string, std::shared_ptr<Asset>> assets;
    std::deque<std::string> names;

    void add(int key, int /*now*/) override
    {
        names.push_back("textures/terrain/" + std::to_string(key));
        assets.emplace(names.back(), std::make_shared<Asset>());
        if (names.size() > most) {
            assets.erase(names.front());
            names.pop_front();
        }
    }
};

struct Sessions : Container {
    std::unordered_map<int, int> starts;

    void add(int key, int now) override
    {
        for (auto each = starts.begin(); each != starts.end();)
            each = now - each->second >= lifetime ? starts.erase(each) : std::next(each);
        starts[key] = now;
    }
};

struct Deadlines : Container {
    std::multimap<int, Asset> byTime;

    void add(int /*key*/, int now) override
    {
        byTime.erase(byTime.begin(), byTime.upper_bound(now - lifetime));
        byTime.emplace(now, Asset{});
    }
};

struct Timers : Container {
    std::priority_queue<int, std::vector<int>, std::greater<>> due;

    void add(int /*key*/, int now) override
    {
        while (!due.empty() && due.top() <= now)
            due.pop();
        due.push(now + lifetime);
    }
};

struct SeenKeys : Container {
    std::unordered_set<int> keys;

    void add(int key, int /*now*/) override
    {
        if (keys.size() < most)
            keys.insert(key);
    }
};

struct FlushedIndex : Container {
    std::unordered_map<int, Asset> index;

    void add(int key, int /*now*/) override
    {
        if (index.size() >= most)
            index.clear();
        index[key] = Asset{};
    }
};

struct BestScores : Container {
    std::set<int> scores;

    void add(int key, int /*now*/) override
    {
        scores.insert(key);
        if (scores.size() > most)
            scores.erase(scores.begin());
    }
};

struct Samples : Container {
    std::vector<double> samples;

    void add(int key, int /*now*/) override
    {
        samples.push_back(key);
        if (samples.size() > most)
            samples.erase(samples.begin());
    }
};

struct Ring : Container {
    std::vector<Asset> slots;

    void add(int key, int /*now*/) override
    {
        if (slots.size() < most)
            slots.emplace_back();
        else
            slots[key % most] = Asset{};
    }
};

struct Replay : Container {
    std::deque<Asset> frames;

    void add(int /*key*/, int /*now*/) override
    {
        frames.emplace_back();
        if (frames.size() > most)
            frames.pop_front();
    }
};

struct ChatLog : Container {
    std::vector<std::string> lines;

    void add(int key, int /*now*/) override
    {
        lines.push_back("a player has joined the game: " + std::to_string(key));
        if (lines.size() > most)
            lines.erase(lines.begin());
    }
};

struct UndoSteps : Container {
    std::vector<std::unique_ptr<Asset>> steps;

    void add(int /*key*/, int /*now*/) override
    {
        auto step = std::make_unique<Asset>();
        steps.push_back(std::move(step));
        if (steps.size() > most)
            steps.erase(steps.begin());
    }
};

struct Listeners : Container {
    std::vector<std::function<int()>> listeners;

    void add(int key, int /*now*/) override
    {
        listeners.emplace_back([key] { return key; });
        if (listeners.size() > most)
            listeners.erase(listeners.begin());
    }
};

static int between(int low, int high)
{
    return low + (int)(random() % (high - low + 1));
}

struct Game {
    int cycles;
    std::string forced; // the truth of all; empty to choose at random
    std::vector<std::unique_ptr<Container>> containers;

    void enlist(Container *container, const char *name)
    {
        containers.emplace_back(container);
        container->pace = between(1, 20);
        container->varies = between(0, 1);
        bool leaks = forced.empty() ? between(0, 1) : forced == "leaks";
        if (!leaks) {
            container->lifetime = between(cycles / 5, cycles * 2 / 3);
            container->most = (size_t)container->lifetime * container->pace;
        }
        std::printf("%s\t%s\n", leaks ? "leaks" : "innocent", name);
    }

    void play()
    {
        int key = 0;
        for (int cycle = 1; cycle <= cycles; cycle++) {
            for (const auto &each : containers)
                for (int n = each->varies ? between(1, 2 * each->pace - 1) : each->pace; n > 0; n--)
                    each->add(key++, cycle);
            track_cycle("menu");
        }
    }
};

// Half of the runs still have the containers at exit.
static std::unique_ptr<Game> game;

#define ENLIST(Class) game->enlist(new (Class), #Class)

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    srandom(std::stoi(argv[1]));
    game = std::make_unique<Game>(Game{std::stoi(argv[2]), argc > 3 ? argv[3] : "", {}});
    ENLIST(LruCache);
    ENLIST(SharedCache);
    ENLIST(Sessions);
    ENLIST(Deadlines);
    ENLIST(Timers);
    ENLIST(SeenKeys);
    ENLIST(FlushedIndex);
    ENLIST(BestScores);
    ENLIST(Samples);
    ENLIST(Ring);
    ENLIST(Replay);
    ENLIST(ChatLog);
    ENLIST(UndoSteps);
    ENLIST(Listeners);
    game->play();
    if (between(0, 1))
        game.reset();
    return 0;
}
