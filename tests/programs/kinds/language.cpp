// Every form of new and delete, exceptions through the hooks, and generated code.
#include "scenario.h"

#include <cstdint>
#include <new>
#include <sys/mman.h>
#include <thread>

static void *volatile kept;

template <typename Pointer>
static Pointer *opaque(Pointer *pointer)
{
    kept = pointer;
    return static_cast<Pointer *>(kept);
}

static constexpr std::align_val_t wide{256};

__attribute__((noinline)) static void keep_each_new()
{
    opaque(operator new(1));
    opaque(operator new[](2));
    opaque(operator new(4, std::nothrow));
    opaque(operator new[](8, std::nothrow));
    CHECK(reinterpret_cast<uintptr_t>(opaque(operator new(16, wide))) % 256 == 0);
    opaque(operator new[](32, wide));
    opaque(operator new(64, wide, std::nothrow));
    opaque(operator new[](128, wide, std::nothrow));
}

__attribute__((noinline)) static void use_each_delete()
{
    operator delete(opaque(operator new(10)));
    operator delete[](opaque(operator new[](10)));
    operator delete(opaque(operator new(10)), 10);
    operator delete[](opaque(operator new[](10)), 10);
    operator delete(opaque(operator new(10)), std::nothrow);
    operator delete[](opaque(operator new[](10)), std::nothrow);
    operator delete(opaque(operator new(10, wide)), wide);
    operator delete[](opaque(operator new[](10, wide)), wide);
    operator delete(opaque(operator new(10, wide)), 10, wide);
    operator delete[](opaque(operator new[](10, wide)), 10, wide);
    operator delete(opaque(operator new(10, wide)), wide, std::nothrow);
    operator delete[](opaque(operator new[](10, wide)), wide, std::nothrow);
}

static void operators()
{
    keep_each_new();
    use_each_delete();
}

static void give_up()
{
    leak();
    std::set_new_handler(nullptr);
}

static void out_of_memory()
{
    volatile size_t too_much = SIZE_MAX / 4;
    bool was_thrown = false;
    std::set_new_handler(give_up);
    try {
        opaque(operator new(too_much));
    } catch (const std::bad_alloc &) {
        was_thrown = true;
    }
    CHECK(was_thrown && !opaque(operator new[](too_much, std::nothrow)));
    leak();
}

struct LeaksAtTheEnd {
    ~LeaksAtTheEnd() { leak(); }
    int uses = 0;
};

static void destructors()
{
    static LeaksAtTheEnd after_main;
    thread_local LeaksAtTheEnd after_thread;
    std::thread([] { after_thread.uses++; }).join();
    after_main.uses++;
}

// It leaves rbp and its stack slot full of rubbish, as generated code may.
static void code_without_tables()
{
#ifdef __x86_64__
    static const unsigned char code[] = {0x55, 0x48, 0xc7, 0xc5, 8,    0,
                                         0,    0,    0xff, 0xd7, 0x5d, 0xc3};
    void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    CHECK(mprotect(page, 4096, PROT_READ | PROT_EXEC) == 0);
    reinterpret_cast<void (*)(void (*)())>(page)(leak);
    munmap(page, 4096);
#else
    leak();
#endif
}

MAIN(SCENARIO(leak), SCENARIO(operators), SCENARIO(out_of_memory), SCENARIO(destructors),
     SCENARIO(code_without_tables))
