/* The steps of attaching, in order. docs/internals/attach.md says why each is safe. */
#include "attach/attach.h"

#include "attach/delivery.h"
#include "attach/jumps.h"
#include "attach/seccomp.h"
#include "attach/visitor.h"

#include <stddef.h>
#include <unistd.h>

enum {
    JOIN_PATIENCE_US = 10 * G_USEC_PER_SEC,
    OTHER_PATIENCE_US = G_USEC_PER_SEC / 2,
    MOST_JOIN_VISITS = 100,
    PAUSE_US = 1000,
    KIB_WORTH_A_COPY = 32 << 10,
};

struct attachment {
    struct run *run;
    struct target target;
    struct errand errand;
};

static enum wire_outcome send_on(struct attachment *attachment, enum wire_errand what,
                                 GError **error)
{
    attachment->errand.what = what;
    attachment->errand.patience_us =
        what == WIRE_ERRAND_JOIN ? JOIN_PATIENCE_US : OTHER_PATIENCE_US;
    return visit_make(&attachment->target, &attachment->errand, error);
}

static bool check(struct attachment *attachment, GError **error)
{
    struct target *target = &attachment->target;
    pid_t tracer = (pid_t)thread_status_number(target->memory.tid, "TracerPid");
    if (target->attachment && !jumps_check_recorder(target, error))
        return false;
    if (tracer)
        return target_refuse_tracing(target->pid, 0, error);
    if (!visitor_place(target).start || !visitor_can_run())
        return target_refuse(error,
                             "its code has no room for the call that loads the recorder, or the "
                             "processor lacks XSAVE; start the program with track run");
    return seccomp_check(target, attachment->run->options.probes != NULL, error);
}

static bool join(struct attachment *attachment, GError **error)
{
    struct target *target = &attachment->target;
    for (int visits = 1;; visits++) {
        if (target->attachment && !attachment->run->last.process &&
            !jumps_clear_away(target, error))
            return false;
        enum wire_outcome outcome = send_on(attachment, WIRE_ERRAND_JOIN, error);
        attachment->errand.serve(attachment->errand.context);
        if ((outcome != WIRE_VISIT_DONE && outcome != WIRE_VISIT_TOO_EARLY) ||
            !target_read_modules(target, error))
            return false;
        if (outcome == WIRE_VISIT_DONE)
            return true;
        if (visits == MOST_JOIN_VISITS)
            return target_refuse(error, "its loader is busy all the time; try again later");
        g_usleep(PAUSE_US);
    }
}

static bool load_and_join(struct attachment *attachment, GError **error)
{
    struct delivery delivery = {0};
    if (!attachment->target.attachment &&
        !delivery_begin(&delivery, &attachment->target, attachment->errand.recorder, error))
        return false;
    attachment->errand.recorder = delivery.path;
    bool has_joined = join(attachment, error);
    attachment->errand.recorder = NULL;
    delivery_end(&delivery);
    return has_joined;
}

static bool hook(struct attachment *attachment, GError **error)
{
    g_autoptr(GArray) missed = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    if (!jumps_write(&attachment->target, missed, error))
        return false;
    if (missed->len)
        run_gap(attachment->run, 0,
                "%u of the functions could not be hooked: a thread waited at their very start, or "
                "they were hooked already",
                missed->len);
    return true;
}

static void attachment_free(struct attachment *attachment)
{
    target_clear(&attachment->target);
    g_free(attachment);
}

struct attachment *attachment_begin(struct run *run, struct errand errand, GError **error)
{
    struct attachment *attachment = g_new(struct attachment, 1);
    *attachment = (struct attachment){run, .errand = errand};
    if (target_open(&attachment->target, run->pid, error) && check(attachment, error) &&
        load_and_join(attachment, error) && hook(attachment, error))
        return attachment;
    attachment_free(attachment);
    return NULL;
}

char *attachment_note_children(struct attachment *attachment)
{
    g_autofree char *children = thread_file(attachment->target.memory.tid, "children");
    int first = children ? (int)g_ascii_strtoll(children, NULL, 10) : 0;
    if (!first || first == getppid())
        return NULL;
    char *words = g_strdup_printf(
        "its child processes, such as %d, are not recorded; attach to each by itself", first);
    run_note(attachment->run, 0, "%s", words);
    return words;
}

bool attachment_is_there(struct attachment *attachment)
{
    return target_is_there(&attachment->target);
}

bool attachment_runs_other_program(const struct attachment *attachment)
{
    return !target_is_there(&attachment->target) &&
           thread_status_number(process_live_thread(attachment->target.pid), "VmSize") > 0;
}

/* The thread through which its memory was read may have ended since. */
static bool refresh(struct attachment *attachment)
{
    memory_switch(&attachment->target.memory, process_live_thread(attachment->target.pid));
    return attachment_is_there(attachment);
}

/* It may have put on a filter since it was attached. */
static bool may_visit(struct attachment *attachment)
{
    return refresh(attachment) && seccomp_check(&attachment->target, false, NULL);
}

bool attachment_ask_for_scan(struct attachment *attachment)
{
    return thread_status_number(process_live_thread(attachment->target.pid), "RssAnon") >=
               KIB_WORTH_A_COPY &&
           may_visit(attachment) && send_on(attachment, WIRE_ERRAND_SCAN, NULL) == WIRE_VISIT_DONE;
}

void attachment_end(struct attachment *attachment)
{
    struct target *target = &attachment->target;
    uint64_t has_copy = false;
    if (refresh(attachment) && !jumps_remove(target) && attachment_is_there(attachment))
        run_note(attachment->run, 0,
                 "the process could not be stopped for detaching, so it keeps its hooks, which are "
                 "idle");
    memory_read(&target->memory, target->attachment + offsetof(struct wire_attachment, has_copy),
                &has_copy, sizeof has_copy);
    if (has_copy && may_visit(attachment))
        send_on(attachment, WIRE_ERRAND_REAP, NULL);
    attachment_free(attachment);
}
