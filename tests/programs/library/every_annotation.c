/* Valid C99 and C++11. Makes every annotation, and prints how many arguments were evaluated. */
#include <track.h>

#include <stdio.h>

static int evaluated;

static const char *name(void)
{
    evaluated++;
    return "name";
}

static void annotate_time_and_scopes(void)
{
    track_frame();
    track_cycle(name());
    track_mark(name());
    track_loading_begin();
    track_loading_end();
    track_parent_push(name());
    track_parent_pop();
    track_tag_push(name());
    track_tag_pop();
    track_keep_begin();
    track_keep_end();
}

/* Neither fresh nor freed memory may draw a warning, nor variables that only annotations use. */
static void annotate_object(void *fresh, size_t only_annotated)
{
    track_create(fresh, name(), NULL, only_annotated);
    track_update(fresh, name(), 0);
    track_keep(fresh);
    track_parent(fresh, track_id(name(), 7));
    track_note_state(fresh, TRACK_STATE_READY);
    track_note_failure(fresh, name());
    track_note_use(name());
    track_note_gpu_bytes(name(), 1);
    track_note_prefetch(name(), 1);
    track_note_dependency(fresh, name());
    track_pool_alloc(name(), fresh, 1);
    track_pool_free(name(), fresh);
    track_pool_reset(name());
    track_ref(name(), fresh);
    track_free(fresh);
    track_move(name(), fresh, NULL);
    track_unref(name(), fresh);
    track_destroy(name());
}

static bool allocator_hooks_work(void)
{
    void *(*reallocate)(void *, size_t) = track_realloc;
    char *zeroed = (char *)track_calloc(3, 5);
    void *aligned = track_aligned_alloc(256, 3);
    bool is_right = zeroed && zeroed[14] == 0 && aligned && (uintptr_t)aligned % 256 == 0;
    track_free(aligned);
    return !reallocate(reallocate(zeroed, 100), 0) && is_right;
}

int main(void)
{
    annotate_time_and_scopes();
    annotate_object(track_malloc(8), 8);
    printf("%d\n", evaluated);
    return track_enabled() || !allocator_hooks_work();
}
