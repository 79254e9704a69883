// A plugin for the host in plugin.c, with an operator new that it expects to be called.
#include "scenario.h"

#include <new>

static volatile int news;

void *operator new(size_t bytes)
{
    news = news + 1;
    return malloc(bytes);
}

void operator delete(void *block) noexcept
{
    free(block);
}

void operator delete(void *block, size_t /*bytes*/) noexcept
{
    free(block);
}

extern "C" void *plugin_exchange(void *block);

void *plugin_exchange(void *block)
{
    (void)arguments;
    int before = news;
    char *volatile scratch = new char[10];
    delete[] scratch;
    CHECK(news == before + 1);
    leak();
    return block;
}
