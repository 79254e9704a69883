/* The same double release and stale take, at the end of thousands of different stacks. */
#include <track.h>

enum { DEPTH = 14 };

static void use_texture(void)
{
    static char textures[1 << DEPTH], owner, borrower;
    static int next;
    const char *texture = &textures[next++];
    track_create(texture, "Texture", NULL, 1);
    track_ref(texture, &owner);
    track_unref(texture, &owner);
    track_destroy(texture);
    track_ref(texture, &borrower);
    track_unref(texture, &borrower);
    track_unref(texture, &owner); /* twice */
}

static void visit(int depth)
{
    if (depth == 0) {
        use_texture();
        return;
    }
    visit(depth - 1);
    visit(depth - 1);
}

int main(void)
{
    visit(DEPTH);
    return 0;
}
