// Leaves cycles of smart pointers behind, and others that are still owned.
#include <functional>
#include <list>
#include <memory>
#include <vector>

struct Child;

struct Parent {
    std::vector<std::shared_ptr<Child>> children;
};

struct Child {
    std::shared_ptr<Parent> parent;
};

struct Button {
    std::function<void()> on_click;
};

struct Task {
    std::shared_ptr<Task> self;
};

struct Ring {
    std::shared_ptr<Ring> next;
};

struct Forgotten {
    std::list<int> numbers{1, 2, 3};
};

std::shared_ptr<Ring> ring;
std::vector<Parent *> registry; // it only looks on
void *volatile sink;

__attribute__((noinline)) static void leak()
{
    auto parent = std::make_shared<Parent>();
    parent->children.push_back(std::make_shared<Child>(Child{parent}));
    registry.push_back(parent.get());

    auto button = std::make_shared<Button>();
    button->on_click = [button] {};

    auto task = std::make_shared<Task>();
    task->self = task;

    sink = new Forgotten;
}

int main(int argc, char ** /*argv*/)
{
    for (int i = 0; i < 20 * argc; i++)
        leak();
    sink = nullptr;
    ring = std::make_shared<Ring>();
    ring->next = std::make_shared<Ring>(Ring{ring});
}
