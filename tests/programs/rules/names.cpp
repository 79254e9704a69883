// Leaks under many kinds of name. Each loses its own number of bytes.
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

void *volatile last;

void load(int /*number*/)
{
    last = malloc(101);
}

void load(const char * /*name*/)
{
    last = malloc(102);
}

std::string title()
{
    last = malloc(103);
    return {};
}

template <class T>
T fetch()
{
    last = malloc(104);
    return T();
}

template <class T>
void nest(const T & /*value*/)
{
    last = malloc(105);
}

namespace game
{

struct Pool {
    char slots[106];

    static void take() { last = new Pool; }

    void operator()(long /*index*/) const { last = new char[107]; }
};

} // namespace game

namespace
{

void hidden(int /*number*/)
{
    last = calloc(1, 108);
}

} // namespace

extern "C" void plain_c()
{
    last = realloc(malloc(1), 109);
}

void align()
{
    last = aligned_alloc(2, 110);
}

void *make_node(size_t bytes)
{
    return calloc(1, bytes);
}

void *make_partner()
{
    return calloc(1, 112);
}

void *make_leaf()
{
    return malloc(113);
}

void tie_ring()
{
    auto **node = static_cast<void **>(make_node(111)),
         **partner = static_cast<void **>(make_partner());
    node[0] = partner;
    partner[0] = node;
    partner[1] = make_leaf();
}

void *make_child()
{
    return malloc(115);
}

void adopt()
{
    auto **parent = static_cast<void **>(make_node(114));
    last = parent;
    parent[0] = make_child();
}

void wipe_stack()
{
    volatile char dead[4096];
    for (volatile char &byte : dead)
        byte = 0;
}

int main()
{
    load(1);
    load("a");
    title();
    fetch<int>();
    nest(std::vector<std::vector<int>>());
    game::Pool::take();
    game::Pool()(1);
    hidden(1);
    plain_c();
    align();
    tie_ring();
    adopt();
    last = nullptr;
    wipe_stack();
}
