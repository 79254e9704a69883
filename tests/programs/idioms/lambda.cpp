// Leaks inside a lambda.
#include <cstdlib>
#include <functional>

static void *volatile last;

void play(size_t bytes)
{
    std::function<void()> load = [bytes] { last = malloc(bytes); };
    for (int i = 0; i < 2; i++)
        load();
    last = nullptr;
}

int main()
{
    play(100);
}
