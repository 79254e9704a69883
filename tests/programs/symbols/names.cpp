// Each kind of C++ function, both inlined and called.
#include "here.h"

#define ALWAYS __attribute__((always_inline))

// GCC does not number lambdas in its debug information, and Clang calls them $_0 and so on.
#ifdef __clang__
#define LAMBDA(number) "main::$_" #number "::operator()"
#else
#define LAMBDA(number) "main::{lambda}::operator()"
#endif

namespace game
{
int scores[4];

struct World {
    APART World() { HERE("game::World::World", ""); }
    APART ~World() { HERE("game::World::~World", ""); }
    ALWAYS void step(const char *callers) const { HERE("game::World::step", callers); }
    APART __attribute__((abi_tag("v2"))) int load(int level);
};

int World::load(int level)
{
    HERE("game::World::load", "");
    return level;
}

template <typename T>
APART T twice(T value)
{
    HERE("game::twice<int>", "");
    return value + value;
}

INLINE void inlined_static(const char *callers)
{
    HERE("game::inlined_static", callers);
}

APART static void called_static()
{
    HERE("game::called_static", "");
}

namespace
{
struct Hidden {
    ALWAYS void use(const char *callers)
    {
        HERE("game::(anonymous namespace)::Hidden::use", callers);
    }
};
} // namespace
} // namespace game

// The program's own, since it is not in track.hpp.
namespace track
{
APART void lap()
{
    HERE("track::lap", "");
}
} // namespace track

int main(int argc, char **)
{
    game::World world;
    world.step(AT("main"));
    game::scores[0] = world.load(argc) + game::twice(argc);
    game::inlined_static(AT("main"));
    game::called_static();
    game::Hidden().use(AT("main"));
    track::lap();
    auto called = []() APART { HERE(LAMBDA(0), ""); };
    auto inlined = [](const char *callers) ALWAYS { HERE(LAMBDA(1), callers); };
    called();
    inlined(AT("main"));
    return 0;
}
