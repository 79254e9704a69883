// `subsystems FRAMES` updates each linked copy of subsystem.cpp once a frame.
#include <cstdio>
#include <cstdlib>
#include <vector>

using Update = std::size_t (*)(int records);

static std::vector<Update> &subsystems()
{
    static std::vector<Update> all;
    return all;
}

void add_subsystem(Update update)
{
    subsystems().push_back(update);
}

int main(int argc, char **argv)
{
    constexpr int records = 40;
    if (argc != 2)
        return EXIT_FAILURE;
    std::size_t sum = 0;
    for (long frames = std::strtol(argv[1], nullptr, 10); frames > 0; frames--)
        for (const Update update : subsystems())
            sum += update(records);
    std::printf("%zu\n", sum);
}
