/* Blocks that only an unusual pointer reaches, and near misses that are really lost. */
#include "scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace
{

struct Sprite {
    ~Sprite() { used(this); }
    int id;
};

struct alignas(32) Matrix {
    ~Matrix() { used(this); }
    float cells[16];
};

struct __attribute__((packed)) Message {
    char kind[3];
    Message *next;
};

void *volatile root, *volatile second_root;
volatile size_t none;
Message pending;
const size_t PAGE = 4096;

template <typename Function>
Function *named(const char *name)
{
    return reinterpret_cast<Function *>(dlsym(RTLD_DEFAULT, name));
}

void point_from_end(void *block, size_t bytes)
{
    root = block;
    static_cast<void **>(block)[bytes / sizeof(void *) - 1] = malloc(33);
}

void **map_page(int flags, int file)
{
    return static_cast<void **>(mmap(nullptr, PAGE, PROT_READ | PROT_WRITE, flags, file, 0));
}

} // namespace

APART void empty_arrays()
{
    root = new Sprite[none];
    second_root = new Matrix *(new Matrix[none]);
}

APART void only_an_end_pointer()
{
    root = new long(7) + 1;
}

APART void packed_list()
{
    for (int i = 0; i < 10; i++)
        pending.next = new Message{"", pending.next};
    used(&pending);
}

/* The scan reads 256 KiB at a time. */
APART void packed_across_windows()
{
    char *table = static_cast<char *>(root = calloc(1, 1 << 20));
    for (size_t end = 256 << 10; end < 1 << 20; end += 256 << 10) {
        void *block = malloc(20);
        memcpy(table + end - 3, &block, sizeof block);
    }
}

APART void packed_into_the_middle()
{
    char *block = static_cast<char *>(malloc(50));
    pending.next = reinterpret_cast<Message *>(block + 16);
    used(&pending);
}

APART void whole_pages()
{
    point_from_end(pvalloc(100), PAGE);
}

APART void grown_in_place()
{
    void *block = malloc(130);
    point_from_end(block, named<size_t(void *, size_t, size_t, int)>("xallocx")(block, 160, 0, 0));
}

APART void usable_size()
{
    void *block = named<void *(size_t)>("mi_malloc")(130);
    point_from_end(block, named<size_t(void *)>("mi_usable_size")(block));
}

APART void protected_pages()
{
    for (int flags : (const int[]){MAP_PRIVATE, MAP_SHARED}) {
        void **page = map_page(flags | MAP_ANONYMOUS, -1);
        page[1] = malloc(40);
        mprotect(page, PAGE, PROT_NONE);
    }
    used(mmap(nullptr, 1UL << 44, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
}

APART void paged_out()
{
    int file = open("shared.bin", O_RDWR | O_CREAT, 0600);
    if (ftruncate(file, PAGE) != 0)
        abort();
    for (void **page :
         (void **const[]){map_page(MAP_SHARED, file), map_page(MAP_SHARED | MAP_ANONYMOUS, -1)}) {
        page[1] = malloc(40);
        madvise(page, PAGE, MADV_DONTNEED);
    }
    close(file);
}

APART void private_name()
{
    root = named<void *(size_t)>("__libc_malloc")(10);
    named<void(void *)>("__libc_free")(malloc(5));
    used(named<void *(size_t, size_t)>("__libc_calloc")(7, 11));
}

// clang-format off
#define ALL(X) \
    X(empty_arrays) X(only_an_end_pointer) X(packed_list) X(packed_across_windows) \
    X(packed_into_the_middle) X(whole_pages) X(grown_in_place) X(usable_size) X(protected_pages) \
    X(paged_out) X(private_name)
// clang-format on
SCENARIO_MAIN(ALL)
