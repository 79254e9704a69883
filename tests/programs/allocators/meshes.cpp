// Loses 300 meshes. With ARENA, operator new is the engine's own; else link an allocator
// statically.
#include <stdlib.h>
#include <sys/mman.h>
#include <track.h>

#ifdef ARENA
namespace
{
struct Header {
    size_t size_class;
    Header *next;
};

char *top;
Header *spare[1 << 13];
} // namespace

ARENA void *operator new(size_t size)
{
    size_t size_class = (size + 31) / 16;
    if (!top)
        top = static_cast<char *>(mmap(nullptr, 1UL << 30, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    Header *header = spare[size_class];
    if (header) {
        spare[size_class] = header->next;
    } else {
        header = reinterpret_cast<Header *>(top);
        top += size_class * 16;
    }
    header->size_class = size_class;
    return header + 1;
}

ARENA void operator delete(void *block) noexcept
{
    if (!block)
        return;
    Header *header = static_cast<Header *>(block) - 1;
    header->next = spare[header->size_class];
    spare[header->size_class] = header;
}

void operator delete(void *block, size_t) noexcept
{
    operator delete(block);
}
#endif

struct Mesh {
    char vertices[65536] = {1};
};

Mesh *volatile latest;

int main()
{
    for (int level = 0; level < 30; level++) {
        for (int i = 0; i < 20; i++) {
            latest = new Mesh; // guilty
            if (i % 2)
                delete latest;
        }
        latest = nullptr;
        track_cycle("menu");
    }
}
