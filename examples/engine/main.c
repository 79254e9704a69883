/* A small headless game on the handle table: options, start-up and shutdown. */
#include "engine.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { BAD_USAGE = 2 };

static int cycles = 12;
static const char *asset_folder;

static _Noreturn void usage(FILE *out, int status)
{
    fputs("usage: engine [--bug NAME]... [--cycles N] [--assets FOLDER]\n\n"
          "  --bug NAME       make one of the mistakes below\n"
          "  --cycles N       play the quest N times (12)\n"
          "  --assets FOLDER  generate the assets and manifest.json there, and keep them\n\n",
          out);
    bugs_list(out);
    exit(status);
}

static bool parse_cycles(const char *text)
{
    char *end;
    long number = strtol(text, &end, 10);
    cycles = (int)number;
    return *text && !*end && number >= 0 && number <= INT_MAX;
}

static void parse_options(int argc, char **argv)
{
    static const struct option options[] = {{"bug", required_argument, NULL, 'b'},
                                            {"cycles", required_argument, NULL, 'c'},
                                            {"assets", required_argument, NULL, 'a'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'h' || option == '?')
            usage(option == 'h' ? stdout : stderr, option == 'h' ? EXIT_SUCCESS : BAD_USAGE);
        if (option == 'a')
            asset_folder = optarg;
        if ((option == 'b' && !bug_switch_on(optarg)) || (option == 'c' && !parse_cycles(optarg))) {
            fprintf(stderr, "engine: '%s' is no %s\n", optarg, option == 'b' ? "bug" : "count");
            usage(stderr, BAD_USAGE);
        }
    }
    if (optind < argc)
        usage(stderr, BAD_USAGE);
}

static const char *make_scratch_folder(char path[PATH_MAX])
{
    const char *parent = getenv("TMPDIR");
    snprintf(path, PATH_MAX, "%s/engine-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(path))
        die("cannot make %s: %s", path, strerror(errno));
    return path;
}

int main(int argc, char **argv)
{
    parse_options(argc, argv);
    char scratch[PATH_MAX];
    const char *folder = asset_folder ? asset_folder : make_scratch_folder(scratch);
    cook(folder);
    manifest_read(folder);

    assets_start();
    loader_start(folder);
    int score = game_run(cycles);
    loader_stop();
    assets_stop();

    if (!asset_folder)
        remove_cooked(folder);
    printf("%d quests, %d enemies killed, %lu sprites drawn\n", cycles, score, draw_count());
    return EXIT_SUCCESS;
}
