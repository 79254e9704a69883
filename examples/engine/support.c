/* Memory, keys and fatal errors. */
#include "engine.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("engine: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        die("out of memory");
    return memory;
}

void *duplicate(const void *data, size_t bytes)
{
    return memcpy(allocate(bytes), data, bytes);
}

struct key make_key(const char *format, ...)
{
    struct key key;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(key.text, sizeof key.text, format, arguments);
    va_end(arguments);
    if (length >= KEY_SIZE)
        die("the key %s... is too long", key.text);
    return key;
}
