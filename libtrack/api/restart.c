/* Executes the program again, as the kernel started it, with the recorder preloaded. */
#include "api/start.h"
#include "wire/switches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_EXECUTABLE "/proc/self/exe"
#define NAME_VARIABLE "TRACK_RESTARTED_NAME"

enum { NAME_SIZE = 16 };

static void free_words(char **words)
{
    for (char **word = words; word && *word; word++)
        free(*word);
    free(words);
}

/* Unlike argv, these are whole when the program was started through ld.so. */
static char **read_arguments(void)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return NULL;
    char **words = NULL;
    bool is_whole = false;
    for (size_t count = 0;; count++) {
        char **more = reallocarray(words, count + 2, sizeof *words);
        if (!more)
            break;
        words = more;
        words[count] = words[count + 1] = NULL;
        if (getdelim(&words[count], &(size_t){0}, '\0', file) < 0) {
            free(words[count]);
            words[count] = NULL;
            is_whole = count > 0 && feof(file);
            break;
        }
    }
    fclose(file);
    if (is_whole)
        return words;
    free_words(words);
    return NULL;
}

/* The path that was executed, if it still leads here: debuggers and `ps` show it. */
static const char *executable(void)
{
    const char *path = (const char *)getauxval(AT_EXECFN);
    struct stat named, running;
    bool is_same = path && stat(path, &named) == 0 && stat(OWN_EXECUTABLE, &running) == 0 &&
                   named.st_dev == running.st_dev && named.st_ino == running.st_ino;
    return is_same ? path : OWN_EXECUTABLE;
}

static void execute_again(void)
{
    char **arguments = read_arguments();
    char name[NAME_SIZE] = "";
    if (arguments && prctl(PR_GET_NAME, name) == 0 && setenv(NAME_VARIABLE, name, 1) == 0)
        execv(executable(), arguments);
    unsetenv(NAME_VARIABLE);
    free_words(arguments);
}

void trk_restart_with(const char *recorder)
{
    const char *others = getenv("LD_PRELOAD");
    char *preload;
    if (asprintf(&preload, "%s%s%s", recorder, others ? ":" : "", others ? others : "") < 0)
        return;
    if (setenv("LD_PRELOAD", preload, 1) == 0) {
#define X(name, value) setenv(name, value, 0);
        WIRE_ALLOCATOR_SWITCHES(X)
#undef X
        execute_again();
        if (others)
            setenv("LD_PRELOAD", preload + strlen(recorder) + 1, 1);
        else
            unsetenv("LD_PRELOAD");
    }
    free(preload);
}

void trk_restore_name(void)
{
    const char *name = secure_getenv(NAME_VARIABLE);
    if (name) {
        prctl(PR_SET_NAME, name);
        unsetenv(NAME_VARIABLE);
    }
}
