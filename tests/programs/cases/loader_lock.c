/* One thread allocates while listing loaded libraries (under the loader's lock),
 * as another loads and unloads one. Answer: 5 blocks, 5905 bytes. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__attribute__((noinline)) void leak_beside_loader(void)
{
    void *volatile block = malloc(1181);
    if (!block)
        abort();
    block = NULL;
}

static int copy_name(struct dl_phdr_info *info, size_t size, void *arg)
{
    (void)size, (void)arg;
    usleep(20);
    char *volatile name = strdup(info->dlpi_name);
    free(name);
    return 0;
}

static void *list_libraries(void *arg)
{
    for (int i = 0; i < 100; i++) {
        dl_iterate_phdr(copy_name, NULL);
        usleep(20);
    }
    return arg;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, list_libraries, NULL))
        return 1;
    for (int i = 0; i < 50; i++) {
        void *library = dlopen("libresolv.so.2", RTLD_NOW);
        if (!library || dlclose(library))
            return 1;
        if (i % 10 == 0)
            leak_beside_loader();
    }
    pthread_join(thread, NULL);
    puts("done");
    return 0;
}
