/* Loses as many bytes as its argument or SIZE says. With a second one, waits for its input to end.
 */
#include <stdio.h>
#include <stdlib.h>
#include <track.h>

static void *volatile block;

int main(int argc, char **argv)
{
    const char *size = argc > 1 ? argv[1] : getenv("SIZE");
    if (!size || !track_enabled())
        return 1;
    block = malloc(strtoul(size, NULL, 10));
    block = NULL;
    if (argc > 2) {
        puts("waiting");
        fflush(stdout);
        getchar();
    }
    return 0;
}
