/* Runs the naming thread, and bounds how many modules have their debug information in memory. */
#include "symbols/resolver.h"

#include "base/thread.h"

enum { MOST_IMAGES = 64, COPY_BUDGET = 128 << 20, GATHERING_US = 20000 };

struct resolver_module {
    struct mapping *mapping;
    char *build_id;
    struct image *image;
    GList recent; /* its place in the resolver's list, while it has an image */
};

struct resolver {
    GPtrArray *modules;
    size_t copy_budget;
    GAsyncQueue *questions; /* the resolver itself in this queue stops the thread */
    GAsyncQueue *answers;
    GAsyncQueue *urgings; /* anything in this one makes the thread go on at once */
    GThread *thread; /* from the first question on; if none can be had, the asker does the work */

    GMutex lock; /* guards images and what follows */
    GQueue recent;
    GStringChunk *strings;
    GArray *frames;
};

static void unload(struct resolver *resolver, struct resolver_module *module)
{
    g_queue_unlink(&resolver->recent, &module->recent);
    g_clear_pointer(&module->image, image_free);
}

static struct image *image_of(struct resolver *resolver, struct resolver_module *module)
{
    if (module->image && image_is_spoiled(module->image))
        unload(resolver, module);
    if (module->image) {
        g_queue_unlink(&resolver->recent, &module->recent);
    } else {
        if (resolver->recent.length == MOST_IMAGES)
            unload(resolver, g_queue_peek_tail(&resolver->recent));
        module->image = image_new(module->mapping, module->build_id, resolver->strings);
    }
    g_queue_push_head_link(&resolver->recent, &module->recent);
    return module->image;
}

/* A function that calls its own split-off part would be in the stack twice. A jump needs a frame.
 */
static bool is_split_head(struct image *image, const struct question *question,
                          const GArray *frames)
{
    bool is_jump = question->jumps > 0;
    return question->callee.name && frames->len > is_jump &&
           g_strcmp0(question->callee.name,
                     g_array_index(frames, struct source_frame, 0).function) == 0 &&
           image_goes_to_part(image, question->offset, is_jump);
}

static void answer(struct resolver *resolver, struct question *question)
{
    g_mutex_lock(&resolver->lock);
    GArray *frames = g_array_set_size(resolver->frames, 0);
    struct image *image = image_of(resolver, question->module);
    image_frames(image, question->offset, frames);
    question->callee = image_callee(image, question->offset, question->jumps > 0);
    if (is_split_head(image, question, frames))
        g_array_remove_index(frames, 0);
    if (frames->len) {
        const struct source_frame *outermost =
            &g_array_index(frames, struct source_frame, frames->len - 1);
        question->aliases = image_aliases(image, question->offset, outermost->linkage_name);
        if (!outermost->file)
            question->debug_problem = image_debug_problem(image, question->offset);
    }
    question->frames = g_memdup2(frames->data, frames->len * sizeof *question->frames);
    question->frame_count = frames->len;
    g_mutex_unlock(&resolver->lock);
    g_async_queue_push(resolver->answers, question);
}

/* Waking for each question would cost both threads more than most answers do. */
static void *next_question(struct resolver *resolver)
{
    void *question = g_async_queue_try_pop(resolver->questions);
    if (question)
        return question;
    g_async_queue_timeout_pop(resolver->urgings, GATHERING_US);
    return g_async_queue_pop(resolver->questions);
}

static void urge(struct resolver *resolver)
{
    if (g_async_queue_length(resolver->urgings) <= 0)
        g_async_queue_push(resolver->urgings, resolver);
}

static void *work(void *argument)
{
    struct resolver *resolver = argument;
    for (void *question; (question = next_question(resolver)) != resolver;)
        answer(resolver, question);
    return NULL;
}

struct resolver *resolver_new(void)
{
    elf_version(EV_CURRENT);
    struct resolver *resolver = g_new(struct resolver, 1);
    *resolver = (struct resolver){
        .modules = g_ptr_array_new(),
        .copy_budget = COPY_BUDGET,
        .questions = g_async_queue_new(),
        .answers = g_async_queue_new(),
        .urgings = g_async_queue_new(),
        .strings = g_string_chunk_new(1 << 16),
        .frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame)),
    };
    g_mutex_init(&resolver->lock);
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    if (resolver->thread) {
        g_async_queue_push_front(resolver->questions, resolver);
        urge(resolver);
        g_thread_join(resolver->thread);
    }
    for (size_t i = 0; i < resolver->modules->len; i++) {
        struct resolver_module *module = resolver->modules->pdata[i];
        g_clear_pointer(&module->image, image_free);
        mapping_close(module->mapping);
        g_free(module->build_id);
        g_free(module);
    }
    g_ptr_array_unref(resolver->modules);
    g_async_queue_unref(resolver->questions);
    g_async_queue_unref(resolver->answers);
    g_async_queue_unref(resolver->urgings);
    g_string_chunk_free(resolver->strings);
    g_array_unref(resolver->frames);
    g_mutex_clear(&resolver->lock);
    g_free(resolver);
}

struct resolver_module *resolver_add(struct resolver *resolver, const char *path,
                                     const char *build_id)
{
    struct resolver_module *module = g_new(struct resolver_module, 1);
    *module = (struct resolver_module){
        .mapping = mapping_open(path, &resolver->copy_budget),
        .build_id = g_strdup(build_id),
        .recent.data = module,
    };
    g_ptr_array_add(resolver->modules, module);
    return module;
}

bool resolver_is_outdated(const struct resolver_module *module)
{
    return module->mapping && mapping_is_outdated(module->mapping);
}

void resolver_ask(struct resolver *resolver, struct question *question)
{
    resolver->thread = resolver->thread ?: thread_start_helper("symbols", work, resolver);
    if (resolver->thread)
        g_async_queue_push(resolver->questions, question);
    else
        answer(resolver, question);
}

struct question *resolver_answer(struct resolver *resolver, bool wait)
{
    struct question *answered = g_async_queue_try_pop(resolver->answers);
    if (answered || !wait)
        return answered;
    urge(resolver);
    return g_async_queue_pop(resolver->answers);
}

enum result_kind resolver_result(struct resolver *resolver, struct resolver_module *module,
                                 uint64_t offset)
{
    g_mutex_lock(&resolver->lock);
    enum result_kind kind = image_result(image_of(resolver, module), offset);
    g_mutex_unlock(&resolver->lock);
    return kind;
}

char *resolver_variable(struct resolver *resolver, struct resolver_module *module, uint64_t offset,
                        uint64_t *inside)
{
    g_mutex_lock(&resolver->lock);
    char *name = image_variable(image_of(resolver, module), offset, inside);
    g_mutex_unlock(&resolver->lock);
    return name;
}
