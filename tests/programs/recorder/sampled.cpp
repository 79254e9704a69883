// Keeps one block in two from each way to allocate.
#include <cstdlib>
#include <vector>

namespace
{

constexpr size_t BLOCKS = 200000, BYTES = 100;

std::vector<void *> blocks(BLOCKS);

// Sure samples, which must not make the recorder forget that calloc may call malloc.
void drop_large()
{
    for (int i = 0; i < 2; i++) {
        void *volatile block = std::malloc(40 * BYTES);
        std::free(block);
    }
}

template <typename Make, typename Drop>
inline __attribute__((always_inline)) void keep_half(Make make, Drop drop)
{
    for (void *&block : blocks)
        block = make();
    for (size_t i = 0; i < BLOCKS; i += 2)
        drop(blocks[i]);
}

} // namespace

extern "C" {

__attribute__((noinline)) void by_malloc()
{
    keep_half([] { return std::malloc(BYTES); }, std::free);
}

__attribute__((noinline)) void by_calloc()
{
    keep_half(
        [] {
            drop_large();
            return std::calloc(BYTES / 4, 4);
        },
        std::free);
}

__attribute__((noinline)) void by_realloc()
{
    keep_half([] { return std::realloc(std::malloc(3 * BYTES), BYTES); }, std::free);
}

__attribute__((noinline)) void by_new()
{
    keep_half([] { return operator new(BYTES); }, [](void *block) { operator delete(block); });
}
}

int main()
{
    by_malloc();
    by_calloc();
    by_realloc();
    by_new();
}
