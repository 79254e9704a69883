// Registers an unwind table for generated x86-64 code, then throws through it; the
// runtime allocates while holding its table lock. Answer: 3 blocks, 3579 bytes.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

extern "C" void __register_frame(void *), __deregister_frame(void *);

static const unsigned char code[] = {0x55, 0xff, 0xd7, 0x5d, 0xc3}; // push, call *%rdi, pop, ret
alignas(8) static unsigned char table[] = {
    20,   0,    0,    0,    0,    0,    0, 0, 1,
    'z',  'R',  0,    1,    0x78, 16,   1, 0, // CIE, absolute addresses
    0x0c, 7,    8,    0x90, 1,    0,    0,    // CFA is rsp+8, return address below
    28,   0,    0,    0,    28,   0,    0, 0, // FDE
    0,    0,    0,    0,    0,    0,    0, 0, 5,
    0,    0,    0,    0,    0,    0,    0,    // start (offset 32) and length
    0,    0x41, 0x0e, 16,   0x43, 0x0e, 8, 0, // one word pushed, then popped
    0,    0,    0,    0,
};

extern "C" __attribute__((noinline)) void leak_in_catch()
{
    void *volatile block = malloc(1193);
    if (!block)
        abort();
    block = nullptr;
}

int main()
{
    void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return 1;
    memcpy(page, code, sizeof code);
    memcpy(table + 32, &page, sizeof page);
    if (mprotect(page, 4096, PROT_READ | PROT_EXEC))
        return 1;
    for (int i = 0; i < 3; i++) {
        try {
            reinterpret_cast<void (*)(void (*)())>(page)([] {
                struct Error {
                    Error() { __register_frame(table); }
                };
                throw Error();
            });
        } catch (...) {
            __deregister_frame(table);
            leak_in_catch();
        }
    }
    puts("done");
}
