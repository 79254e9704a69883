/* Closes every descriptor above 2, opens 16 files in their place, allocates, and
 * checks that nothing else touched the files. Answer: 6 blocks, 6186 bytes. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

__attribute__((noinline)) void leak_after_close(void)
{
    void *volatile block = malloc(1031);
    if (!block)
        abort();
    block = NULL;
}

int main(void)
{
    int files[16];
    void *volatile early = malloc(100);
    free(early);
    closefrom(3);
    for (int i = 0; i < 16; i++) {
        files[i] = memfd_create("data", 0);
        if (files[i] < 0 || pwrite(files[i], "data", 4, 0) != 4)
            return 1;
    }
    for (int i = 0; i < 5000; i++) {
        void *volatile scratch = malloc(32 + i % 64);
        free(scratch);
    }
    for (int i = 0; i < 6; i++)
        leak_after_close();
    for (int i = 0; i < 16; i++) {
        struct stat info;
        if (fstat(files[i], &info) || info.st_size != 4 || lseek(files[i], 0, SEEK_CUR) != 0) {
            fprintf(stderr, "descriptor %d was changed\n", files[i]);
            return 1;
        }
        close(files[i]);
    }
    puts("done");
    return 0;
}
