/*
 * Takes something, forks, and leaves the teardown to one process or another.
 * Usage: daemons WHAT HOW [leak]; with `leak`, whoever tears down forgets one reference.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <track.h>
#include <unistd.h>
#ifdef WITH_GLIB
#include <glib-object.h>
#endif

static const char *what, *how;
static char config, cache, server, logger;
static track_table *table;
static track_handle handle, copy;
static int file, other_file;
static void *probed;

static bool is(const char *word, const char *name)
{
    return strcmp(word, name) == 0;
}

static void load(track_handle loading, const char *key, void *user)
{
    (void)key, (void)user;
    track_publish(loading, &config, 100);
}

static void set_up(void)
{
    if (is(what, "table")) {
        table =
            track_table_new(&(track_table_desc){.size = sizeof(track_table_desc), .load = load});
        handle = track_acquire(table, "app.conf");
        copy = track_copy(handle); /* table */
    } else if (is(what, "fd")) {
        file = open("/dev/null", O_RDONLY);
        other_file = open("/dev/zero", O_RDONLY); /* fd */
    } else if (is(what, "gobject")) {
#ifdef WITH_GLIB
        probed = g_object_new(G_TYPE_OBJECT, NULL);
        g_object_ref(probed); /* gobject */
#endif
    } else {
        track_create(&config, "Config", "app.conf", 100);
        track_create(&cache, "Cache", NULL, 10);
        track_ref(&cache, NULL);
        track_ref(&config, &server);
        track_ref(&config, &logger); /* annotations */
    }
}

static void tear_down(bool leaks)
{
    if (table) {
        track_release(handle);
        if (leaks)
            return;
        track_release(copy);
        track_table_free(table);
    } else if (file) {
        close(file);
        if (!leaks)
            close_range(other_file, other_file, 0);
    } else if (probed) {
#ifdef WITH_GLIB
        for (int i = leaks; i < 2; i++)
            g_object_unref(probed);
#endif
    } else {
        track_unref(&cache, NULL);
        track_destroy(&cache);
        track_unref(&config, &server);
        if (leaks)
            return;
        track_unref(&config, &logger);
        track_destroy(&config);
    }
}

static int parent_alive[2];

static void outlive_parent(void)
{
    close(parent_alive[1]);
    while (read(parent_alive[0], &(char){0}, 1) > 0) {
    }
    close(parent_alive[0]);
}

/* This handler is registered before the recorder's, so the child is heard of only afterwards. */
static void start_slowly(void)
{
    if (is(how, "slow"))
        outlive_parent();
}

static void register_first(void)
{
    extern int __register_atfork(void (*)(void), void (*)(void), void (*)(void), void *);
    __register_atfork(NULL, NULL, start_slowly, NULL);
}
__attribute__((section(".preinit_array"),
               used)) static void (*const preinit)(void) = register_first;

/* Returns in the process that is to tear down. */
static void become_daemon(void)
{
    if (is(how, "daemon")) {
        if (daemon(1, 1) != 0)
            abort();
        return;
    }
    pid_t child = fork();
    if (child && is(how, "double"))
        waitpid(child, NULL, 0);
    if (child && is(how, "quick"))
        outlive_parent(); /* here it is the child that is outlived */
    if (child)
        exit(0);
    if (is(how, "double") || is(how, "detached-_exit"))
        setsid();
    if (is(how, "double") && fork())
        exit(0);
    if (is(how, "detached-_exit"))
        _exit(0);
    if (is(how, "killed")) {
        setsid();
        raise(SIGTERM);
    }
}

/* The children tear their copies down properly, if at all. */
static void start_worker(void)
{
    pid_t child = fork();
    if (child == 0 && is(how, "worker-double-exec") && setsid() > 0 && fork())
        _exit(0);
    if (child == 0 && strstr(how, "exec"))
        execl("/bin/true", "true", NULL);
    if (child == 0 && is(how, "worker-_exit"))
        _exit(0);
    if (child == 0) {
        tear_down(false);
        exit(0);
    }
    if (is(how, "worker-awaited"))
        waitpid(child, NULL, 0);
}

int main(int argc, char **argv)
{
    what = argv[1];
    how = argv[2];
    if ((is(how, "slow") || is(how, "quick")) && pipe(parent_alive) != 0)
        abort();
    set_up();
    if (strstr(how, "worker"))
        start_worker();
    else
        become_daemon();
    tear_down(argc > 3);
    return 0;
}
