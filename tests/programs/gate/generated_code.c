/* Leaks from x86-64 code that has no file or module. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

void *volatile last;

int main(void)
{
    /* push %rbx; call *%rsi; pop %rbx; ret */
    static const unsigned char code[] = {0x53, 0xff, 0xd6, 0x5b, 0xc3};
    void *page =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, code, sizeof code);
    for (int i = 0; i < 3; i++)
        last = ((void *(*)(size_t, void *))page)(100, malloc);
    last = NULL;
    munmap(page, PAGE);
}
