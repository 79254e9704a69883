// An existing intrusive pointer, made exact with track::intrusive, and a leak of one of its copies.
#include <track.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace
{

struct counted {
    int references = 0;
    counted() { track_create(this, "Node", nullptr, sizeof *this); }
    ~counted() { track_destroy(this); }
};

struct named {
    const char *name = "node";
};

struct node : named, counted {
};

template <class T>
class ref
{
    using note = track::intrusive<counted>;
    T *pointer;

public:
    explicit ref(T *object) : pointer(object)
    {
        if (pointer)
            pointer->references++;
        note::took(pointer);
    }
    ref(const ref &other) : ref(other.pointer) {}
    ref(ref &&other) noexcept : pointer(std::exchange(other.pointer, nullptr))
    {
        note::moved(other.pointer, pointer);
    }
    ref &operator=(ref other) noexcept
    {
        std::swap(pointer, other.pointer);
        note::swapped(pointer, other.pointer);
        return *this;
    }
    ~ref()
    {
        note::dropping(pointer);
        if (pointer && --pointer->references == 0)
            delete pointer;
    }
};

} // namespace

int main()
{
    ref<node> first(new node), second(new node);
    std::vector<ref<node>> all;
    for (int i = 0; i < 20; i++)
        all.push_back(i % 3 ? first : second); // NOLINT: growing moves them
    std::reverse(all.begin(), all.end());
    all.erase(all.begin() + 2);
    static auto *volatile forgotten = new ref<node>(first); // the leaked copy
    return !forgotten;
}
