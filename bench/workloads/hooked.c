/*
 * Prints the nanoseconds that a pair of calls takes in the median frame.
 * Usage: hooked own|gobject|births [annotated]
 */
#include <glib-object.h>
#include <stdio.h>
#include <track.h>

enum { FRAMES = 61, PAIRS_PER_FRAME = 2000, DEPTH = 12, REST_OF_FRAME_MICROSECONDS = 8000 };

struct mesh {
    int references;
};

static bool is_annotated;
static struct mesh *mesh;
static GObject *object;

void mesh_retain(struct mesh *retained);
void mesh_release(struct mesh *released);

__attribute__((noinline)) void mesh_retain(struct mesh *retained)
{
    retained->references++;
}

__attribute__((noinline)) void mesh_release(struct mesh *released)
{
    if (--released->references == 0)
        free(released);
}

static void annotate_pair(const void *name)
{
    if (is_annotated) {
        track_ref(name, NULL);
        track_unref(name, NULL);
    }
}

static void own_pair(void)
{
    mesh_retain(mesh);
    annotate_pair(mesh);
    mesh_release(mesh);
}

static void gobject_pair(void)
{
    g_object_ref(object);
    annotate_pair(object);
    g_object_unref(object);
}

static void birth_and_death(void)
{
    GObject *brief = g_object_new(G_TYPE_OBJECT, NULL);
    if (is_annotated)
        track_create(brief, G_OBJECT_TYPE_NAME(brief), NULL, 0);
    annotate_pair(brief);
    if (is_annotated)
        track_destroy(brief);
    g_object_unref(brief);
}

__attribute__((noinline)) static void run_frame(void (*pair)(void), int depth)
{
    if (depth)
        run_frame(pair, depth - 1);
    for (int i = 0; !depth && i < PAIRS_PER_FRAME; i++)
        pair();
    __asm__ volatile(""); /* keeps each level on the stack */
}

static int ascending(const void *a, const void *b)
{
    return (int)(*(const gint64 *)a - *(const gint64 *)b);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    void (*pair)(void) = g_str_equal(argv[1], "own")       ? own_pair
                         : g_str_equal(argv[1], "gobject") ? gobject_pair
                                                           : birth_and_death;
    is_annotated = argc > 2;
    mesh = g_new(struct mesh, 1);
    mesh->references = 1;
    object = g_object_new(G_TYPE_OBJECT, NULL);
    if (is_annotated) {
        track_ref(mesh, NULL);
        track_ref(object, NULL);
    }
    gint64 microseconds[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        gint64 start = g_get_monotonic_time();
        run_frame(pair, DEPTH);
        microseconds[frame] = g_get_monotonic_time() - start;
        g_usleep(REST_OF_FRAME_MICROSECONDS);
    }
    qsort(microseconds, FRAMES, sizeof *microseconds, ascending);
    const gint64 median = microseconds[FRAMES / 2];
    printf("%.1f\n", (double)median * 1000 / PAIRS_PER_FRAME);
    return 0;
}
