/* More distinct tallies than a record keeps, and only then the work, whose tally keeps returning.
 */
#include <track.h>

enum { MOST_TAKES = 50, ROUNDS = 100 };

static char object;

static void live(int first_takes, int second_takes)
{
    track_create(&object, "Thing", NULL, 1);
    for (int i = 0; i < first_takes; i++)
        track_ref(&object, NULL);
    for (int i = 0; i < second_takes; i++)
        track_ref(&object, NULL);
    for (int i = 0; i < first_takes + second_takes; i++)
        track_unref(&object, NULL);
    track_destroy(&object);
}

int main(void)
{
    for (int i = 0; i < MOST_TAKES * MOST_TAKES; i++)
        live(1 + i / MOST_TAKES, 1 + i % MOST_TAKES);
    for (int i = 0; i < ROUNDS; i++)
        live(1, 0);
    return 0;
}
