/* Uses LeakSanitizer's interface. The argument names what it does; macros add the hooks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void __lsan_do_leak_check(void);
int __lsan_do_recoverable_leak_check(void);
void __lsan_register_root_region(const void *start, size_t bytes);
void __lsan_unregister_root_region(const void *start, size_t bytes);

static int is_off;

#ifdef RULES
const char *__lsan_default_suppressions(void)
{
    return RULES;
}
#endif

#ifdef OPTIONS
const char *__lsan_default_options(void)
{
    return OPTIONS;
}
#endif

int __lsan_is_turned_off(void)
{
    return is_off;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

static void *volatile last;

static void vendor_start(void)
{
    last = malloc(300);
    last = NULL;
}

static void serve(void)
{
    last = malloc(500);
    last = NULL;
}

/* The region lies in a block that is itself lost, which hides nothing else. */
static void keep_in_region(int is_taken_back)
{
    void **region = calloc(1, 64);
    region[1] = malloc(700);
    __lsan_register_root_region(region, 64);
    if (is_taken_back)
        __lsan_unregister_root_region(region, 64);
}

static void wipe_stack(void)
{
    volatile char dead[4096];
    for (size_t i = 0; i < sizeof dead; i++)
        dead[i] = 0;
}

int main(int argc, char **argv)
{
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (strcmp(*word, "vendor") == 0)
            vendor_start();
        if (strcmp(*word, "serve") == 0)
            serve();
        if (strstr(*word, "region"))
            keep_in_region(strcmp(*word, "former-region") == 0);
        wipe_stack();
        is_off |= strcmp(*word, "off") == 0;
        if (strcmp(*word, "final") == 0)
            __lsan_do_leak_check();
        if (strcmp(*word, "ask") == 0)
            dprintf(STDOUT_FILENO, "%d", __lsan_do_recoverable_leak_check());
        if (strcmp(*word, "fork") == 0 && fork() > 0)
            return wait(NULL) < 0;
        if (strcmp(*word, "_exit") == 0)
            _exit(0);
    }
    return 0;
}
