// Smart pointers and containers in main, which the optimizer takes apart.
#include <memory>
#include <string>
#include <unistd.h>
#include <vector>

struct Engine {
    std::vector<std::string> names;
};

__attribute__((noinline)) void checkpoint(Engine &engine)
{
    engine.names.emplace_back(100, 'x');
}

int main(int argc, char **)
{
    std::string title("a title that is too long to be stored in the string itself");
    auto engine = std::make_unique<Engine>();
    auto shared = std::make_shared<Engine>();
    auto moved = std::make_unique<Engine>();
    Engine &borrowed = *moved;
    std::vector<std::unique_ptr<Engine>> engines;
    engines.push_back(std::move(moved));
    for (int i = 0; i <= argc; i++) {
        checkpoint(*engine);
        checkpoint(*shared);
        checkpoint(borrowed);
    }
    _exit(write(STDOUT_FILENO, title.data(), 0) != 0);
}
