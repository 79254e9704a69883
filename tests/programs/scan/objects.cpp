/* Leaks of C++ programs, on which valgrind must give the same answer. */
#include "scenario.h"

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

struct Widget {
    std::shared_ptr<Widget> peer;
    std::vector<int> pixels = std::vector<int>(100);
};

APART void shared_cycle()
{
    auto first = std::make_shared<Widget>(); /* first widget */
    first->peer = std::make_shared<Widget>();
    first->peer->peer = first;
}

APART void container()
{
    auto *table = new std::map<int, std::string>; /* table */
    for (int i = 0; i < 50; i++)
        table->emplace(i, std::string(40, 'x'));
    used(table);
}

APART void raw_pointers()
{
    std::vector<Widget *> widgets;
    for (int i = 0; i < 200; i++)
        widgets.push_back(new Widget); // NOLINT(performance-inefficient-vector-operation)
    printf("%zu widgets\n", widgets.size());
}

APART void thrown()
{
    try {
        used(new char[77]);
        throw std::runtime_error("before the delete");
    } catch (const std::exception &error) {
        puts(error.what());
    }
}

static thread_local std::vector<int> scratch;

APART void singletons()
{
    static auto *const registry = new std::map<std::string, std::unique_ptr<Widget>>;
    scratch.resize(10);
    (*registry)["a name that is too long to be stored inline"] = std::make_unique<Widget>();
    std::thread([] { scratch.resize(1000); }).join();
}

#define ALL(X) X(shared_cycle) X(container) X(raw_pointers) X(thrown) X(singletons)
SCENARIO_MAIN(ALL)
