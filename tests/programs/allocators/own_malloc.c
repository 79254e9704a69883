/* A malloc in the executable. It carves from sbrk, or with WRAPS adds a header to the C library's.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct header {
    size_t bytes;
    struct header *next;
};

#ifdef WRAPS
void *__libc_malloc(size_t bytes);
void __libc_free(void *block);

static struct header *take(size_t bytes)
{
    return __libc_malloc(sizeof(struct header) + bytes);
}

static void give_back(struct header *header)
{
    __libc_free(header);
}
#else
static struct header *spare;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static struct header *take(size_t bytes)
{
    pthread_mutex_lock(&mutex);
    struct header **link = &spare;
    while (*link && (*link)->bytes != bytes)
        link = &(*link)->next;
    struct header *header = *link ?: sbrk((intptr_t)(sizeof *header + (bytes + 15) / 16 * 16));
    *link = *link ? header->next : NULL;
    pthread_mutex_unlock(&mutex);
    return header;
}

static void give_back(struct header *header)
{
    pthread_mutex_lock(&mutex);
    header->next = spare;
    spare = header;
    pthread_mutex_unlock(&mutex);
}
#endif

void *malloc(size_t bytes)
{
    struct header *header = take(bytes);
    *header = (struct header){bytes, NULL};
    return header + 1;
}

void free(void *block)
{
    if (block)
        give_back((struct header *)block - 1);
}

void *calloc(size_t count, size_t size)
{
    void *block = malloc(count * size);
    explicit_bzero(block, count * size);
    return block;
}

void *realloc(void *old, size_t bytes)
{
    size_t old_bytes = old ? ((struct header *)old - 1)->bytes : 0;
    void *block = malloc(bytes);
    if (old)
        memcpy(block, old, old_bytes < bytes ? old_bytes : bytes);
    free(old);
    return block;
}
