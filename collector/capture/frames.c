/* The frames of each thread, which name its locals, and the stack of the one that met a signal. */
#include "capture/capture.h"

#include "capture/unwinder.h"
#include "state/modules.h"

#include <stdlib.h>
#include <string.h>
#include <wire/event.h>

enum { MOST_FRAMES_OF_THREAD = 1024, MOST_FRAMES = 8192 };

/* /proc ends with the stack pointer and the pc of a blocked thread, and says "running" of others.
 */
static struct wire_frame blocked_frame(pid_t tid)
{
    g_autofree char *text = thread_file(tid, "syscall");
    g_auto(GStrv) words = g_strsplit(text ?: "", " ", -1);
    unsigned count = g_strv_length(words);
    struct wire_frame frame = {0};
    if (count < 3)
        return frame;
    frame.pc = strtoull(words[count - 1], NULL, 16);
    frame.is_interrupted = frame.pc != 0;
    wire_frame_set(&frame, WIRE_STACK_REGISTER, strtoull(words[count - 2], NULL, 16));
    return frame;
}

static bool may_run(const struct capture *capture, const struct thread *thread)
{
    return !thread->is_stopped && thread->tid != capture->waiting;
}

static void add_frames(struct capture *capture, struct unwinder *unwinder, struct thread *thread)
{
    unsigned most = MIN(MOST_FRAMES_OF_THREAD, MOST_FRAMES - capture->frames->len);
    if (most && may_run(capture, thread))
        thread->frame = blocked_frame(thread->tid);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct graph_frame));
    unwinder_walk(unwinder, thread->frame, most, frames);
    for (unsigned i = frames->len; i-- > 0;) {
        struct graph_frame *frame = &g_array_index(frames, struct graph_frame, i);
        frame->tid = thread->tid;
        g_array_append_vals(capture->frames, frame, 1);
    }
}

void capture_take_frames(struct capture *capture)
{
    struct unwinder *unwinder = unwinder_new(&capture->memory);
    capture->frames = g_array_new(FALSE, FALSE, sizeof(struct graph_frame));
    for (int wants_main = 1; wants_main >= 0; wants_main--)
        for (unsigned i = 0; i < capture->threads->len; i++) {
            struct thread *thread = &g_array_index(capture->threads, struct thread, i);
            if ((thread->tid == capture->pid) == wants_main)
                add_frames(capture, unwinder, thread);
        }
    unwinder_free(unwinder);
}

static bool has_moved(const struct capture *capture, const struct thread *thread)
{
    if (!may_run(capture, thread))
        return false;
    struct wire_frame now = blocked_frame(thread->tid);
    return memcmp(&now, &thread->frame, sizeof now) != 0;
}

void capture_check_frames(struct capture *capture)
{
    if (!capture->frames)
        return;
    struct graph_frame *all = (struct graph_frame *)(void *)capture->frames->data;
    unsigned kept = 0;
    pid_t tid = 0;
    bool is_stale = false;
    for (unsigned i = 0; i < capture->frames->len; i++) {
        if (all[i].tid != tid)
            is_stale = has_moved(capture, capture_thread(capture, tid = all[i].tid));
        if (!is_stale)
            all[kept++] = all[i];
    }
    g_array_set_size(capture->frames, kept);
}

/* The recorder tells of a system's library only once a stack has passed through it. */
static void introduce_module(struct process *process, const struct unwound_module *module)
{
    if (!module || !module->path || !g_utf8_validate(module->path, -1, NULL))
        return;
    const uint64_t place[] = {module->span.start, module->span.end, module->bias};
    modules_apply(process->modules,
                  &(struct event){WIRE_MODULE, .argument = place, .text = {module->path}}, NULL);
}

stack_id capture_stack(struct capture *capture, struct process *process)
{
    struct unwinder *unwinder = unwinder_new(&capture->memory);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct graph_frame));
    unwinder_walk(unwinder, capture->caller.frame, WIRE_MAX_FRAMES, frames);
    uint64_t returns[WIRE_MAX_FRAMES];
    for (unsigned i = 0; i < frames->len; i++) {
        uint64_t pc = g_array_index(frames, struct graph_frame, i).state.pc;
        if (!modules_id_of(process->modules, pc))
            introduce_module(process, unwinder_module(unwinder, pc));
        returns[i] = pc + 1;
    }
    unwinder_free(unwinder);
    return frames->len ? modules_stack(process->modules, returns, frames->len) : 0;
}
