/*
 * What runs at each hooked call. It keeps to the general registers, so the common case has no
 * vectors to save; anything else, the C library included, goes through call_saving_vectors.
 */
#include "recorder/probes/calls.h"

#include "recorder/hooks/next.h"
#include "recorder/probes/classes.h"
#include "recorder/probes/counters.h"
#include "recorder/probes/heap_calls.h"
#include "recorder/probes/hooks.h"
#include "recorder/probes/install.h"
#include "recorder/probes/lua.h"
#include "recorder/probes/stack_words.h"
#include "recorder/probes/values.h"
#include "recorder/sampling.h"
#include "recorder/scan.h"
#include "recorder/send.h"

enum { MOST_REPEATS = 1 << 20 };

/* Set in call->hook while a retain is watched, whose event then waits for the count. */
#define LESSON_FLAG ((uint64_t)1 << 32)

/* Set there if no rule applies to the call. */
#define OUR_OWN_FLAG ((uint64_t)1 << 63)

struct message {
    struct wire_call call;
    const void *frame;
};

static void send_slowly(void *data)
{
    const struct message *message = data;
    send_call(WIRE_PROBE, &message->call, message->frame);
}

/* Works for a known stack, with room in the ring. */
ALWAYS_INLINE bool send_quickly(const struct message *message)
{
    enum { WORDS = WIRE_HEADER_WORDS + WIRE_MAX_ARGUMENTS };
    struct lane *lane = own_lane;
    if (!arena.settings.uses_tsc || !lane_enter_at_once(lane, message->frame))
        return false;
    struct memo_key key;
    size_t matched;
    uint32_t stack = memo_find(&lane->memo, message->frame, &key, &matched);
    bool is_sent = stack && lane_has_room(lane, WORDS);
    if (LIKELY(is_sent)) {
        uint64_t *event = lane_next_event(lane);
        lane_take_back_lines(event);
        lane_copy_and_publish(lane, event, wire_header(WIRE_PROBE, 0, WORDS, stack),
                              lane_place_in_order(lane, true), message->call.argument);
    }
    lane_leave(lane);
    return is_sent;
}

void probe_send(const struct wire_call *call, const void *frame)
{
    struct message message = {*call, frame};
    if (UNLIKELY(!send_quickly(&message)))
        call_saving_vectors(send_slowly, &message);
}

/* One object of a call. */
struct subject {
    struct inputs inputs;
    uint16_t rule, class_number;
    bool was_retained; /* its count includes this call's take */
};

ALWAYS_INLINE struct message message_about(const struct wire_rule *rule,
                                           const struct subject *subject)
{
    const struct inputs *inputs = &subject->inputs;
    uint64_t count = 0, bytes = 0, other = 0;
    bool has_count = value_of(rule->count, inputs, &count);
    value_of(rule->bytes, inputs, &bytes);
    value_of(rule->other, inputs, &other);
    union wire_probe_word word = {.rule = subject->rule,
                                  .class_number = subject->class_number,
                                  .has_count = has_count,
                                  .count = (uint32_t)count - subject->was_retained};
    return (struct message){{.argument = {word.bits, inputs->object, bytes, other}},
                            inputs->call->frame};
}

enum { NOTE_BYTES = 160 };
_Static_assert(NOTE_BYTES > WIRE_MAX_DETAILS * sizeof "4294967295", "the details must fit");

/* The event's second text, for what its four words cannot carry. */
static const char *write_note(const struct wire_rule *rule, const struct inputs *inputs,
                              char note[NOTE_BYTES])
{
    uint64_t state;
    if (value_of(rule->script, inputs, &state))
        return lua_name_caller(inputs->call, state, note, NOTE_BYTES) ? note : NULL;
    if (!rule->details[0])
        return NULL;
    char *end = note;
    for (size_t i = 0; i < WIRE_MAX_DETAILS; i++) {
        uint64_t detail = 0;
        value_of(rule->details[i], inputs, &detail);
        *end++ = ' ';
        end = write_number(end, (uint32_t)detail, 10);
    }
    return note;
}

/* For what has a text to send, or is a descriptor. */
static void report_slowly(void *data)
{
    struct subject subject = *(const struct subject *)data;
    const struct wire_rule *rule = &board->rules[subject.rule];
    if (rule->is_descriptor && !(session_ready() && getpid() == session.pid))
        return;
    subject.inputs.has_saved_vectors = true;
    struct message message = message_about(rule, &subject);
    uint64_t text = 0, generation = *session.generation;
    value_of(rule->text, &subject.inputs, &text);
    char note[NOTE_BYTES];
    message.call.text[0] = (const char *)text;
    message.call.text[1] = write_note(rule, &subject.inputs, note);
    send_slowly(&message);
    /* Only now, so that other threads' events with the bare number come after this one. */
    classes[subject.class_number].announced_in = generation;
}

/* Whether the collector knows the object's class by its number, which this finds. */
ALWAYS_INLINE bool has_known_class(const struct wire_rule *rule, struct subject *subject)
{
    uint64_t id;
    subject->class_number =
        value_of(rule->class_id, &subject->inputs, &id) ? class_number_of(rule->type, id) : 0;
    return class_is_announced(subject->class_number);
}

ALWAYS_INLINE void report_object(const struct wire_rule *rule, struct subject *subject)
{
    if ((rule->text && !has_known_class(rule, subject)) || rule->is_descriptor || rule->script ||
        rule->details[0]) {
        call_saving_vectors(report_slowly, subject);
        return;
    }
    struct message message = message_about(rule, subject);
    if (UNLIKELY(!send_quickly(&message)))
        call_saving_vectors(send_slowly, &message);
}

static void report(uint16_t number, const struct call *call, bool was_retained)
{
    const struct wire_rule *rule = &board->rules[number];
    struct subject subject = {.inputs.call = call, .rule = number, .was_retained = was_retained};
    struct inputs *inputs = &subject.inputs;
    uint64_t is_wanted = 1, repeats = 1;
    if ((rule->when && (!value_of(rule->when, inputs, &is_wanted) || !is_wanted)) ||
        (rule->repeat && (!value_of(rule->repeat, inputs, &repeats) || (int64_t)repeats < 0)))
        return;
    for (; inputs->index < repeats && inputs->index < MOST_REPEATS; inputs->index++)
        if (value_of(rule->object, inputs, &inputs->object) &&
            (inputs->object || !rule->needs_object) &&
            (!rule->is_sampled || sampling_wants_object(inputs->object)))
            report_object(rule, &subject);
}

struct application {
    struct hook *hook;
    uint16_t rule;
    struct call *call;
};

/* Lets the collector tell which frame and cycle functions were never called, as if inlined. */
static void announce_first_call(struct hook *hook)
{
    for (size_t i = 0; !hook->was_announced && i < hook->rule_count; i++)
        if (board->rules[hook->rules[i]].kind != WIRE_RULE_REPORT)
            send_words(WIRE_PROBE, (union wire_probe_word){.rule = hook->rules[i]}.bits, 0, 0);
    hook->was_announced = true;
}

static void apply_slowly(void *data)
{
    const struct application *application = data;
    const struct wire_rule *rule = &board->rules[application->rule];
    struct call *call = application->call;
    uint64_t name, *result = &call->after[RESULT_REGISTER];
    if (rule->kind == WIRE_RULE_LOADER) {
        install_changes();
    } else if (rule->kind == WIRE_RULE_LOOKUP) {
        if (*result && value_of(rule->text, &(struct inputs){.call = call}, &name) && name)
            *result = hook_looked_up((const char *)name, *result);
    } else {
        announce_first_call(application->hook);
        struct wire_call mark = {.text = {board->names[rule->name].text}};
        send_call(rule->kind == WIRE_RULE_FRAME ? WIRE_FRAME : WIRE_CYCLE, &mark, call->frame);
        const void *const *passed = (const void *const *)call->before;
        if (rule->kind == WIRE_RULE_CYCLE)
            scan_at_mark(mark.text[0], call->frame, passed, SCRATCH_REGISTERS);
        else
            scan_at_frame(call->frame, passed, SCRATCH_REGISTERS);
    }
}

ALWAYS_INLINE void apply(struct hook *hook, uint16_t rule, struct call *call)
{
    if (LIKELY(board->rules[rule].kind == WIRE_RULE_REPORT))
        report(rule, call, false);
    else
        call_saving_vectors(apply_slowly, &(struct application){hook, rule, call});
}

static void attend_lesson(void (*look)(void *), const struct wire_rule *rule, struct call *call)
{
    struct counter_lesson lesson = {rule->type, 0, call};
    value_of(rule->object, &(struct inputs){.call = call}, &lesson.object);
    call_saving_vectors(look, &lesson);
}

/* The recorder's own calls would recurse. A wrapped function's tail call only looks like one. */
ALWAYS_INLINE bool is_our_own(const struct call *call)
{
    return inside_helper || is_visiting ||
           (range_contains(next.own_code, call->frame[1]) &&
            call->frame[1] != (uintptr_t)probe_returned);
}

ALWAYS_INLINE size_t rule_count_of(const struct hook *hook, const struct call *call)
{
    return call->hook & OUR_OWN_FLAG ? 0 : hook->rule_count;
}

long probe_before(struct call *call)
{
    struct hook *hook = &hooks[call->hook];
    call->resume = hook->resume;
    if (UNLIKELY(session_has_detached()))
        return CALL_IS_NOT_WRAPPED;
    if (UNLIKELY(is_our_own(call)))
        call->hook |= OUR_OWN_FLAG;
    bool is_wrapped = hook->heap_call.action;
    for (size_t i = 0; i < rule_count_of(hook, call); i++) {
        const struct wire_rule *rule = &board->rules[hook->rules[i]];
        if (UNLIKELY(rule->learns && counter_is_learning(rule->type))) {
            attend_lesson(counter_look_before, rule, call);
            call->hook |= LESSON_FLAG << i;
            is_wrapped = true;
        } else if (rule->is_after) {
            is_wrapped = true;
        } else {
            apply(hook, hook->rules[i], call);
        }
    }
    if (hook->heap_call.action)
        call_saving_vectors(heap_call_begin, call);
    return is_wrapped ? stack_words_of(call) : CALL_IS_NOT_WRAPPED;
}

void probe_after(struct call *call)
{
    struct hook *hook = &hooks[(uint32_t)call->hook];
    if (hook->heap_call.action)
        call_saving_vectors(heap_call_end, call);
    if (UNLIKELY(session_has_detached()))
        return;
    for (size_t i = 0; i < rule_count_of(hook, call); i++) {
        const struct wire_rule *rule = &board->rules[hook->rules[i]];
        if (UNLIKELY(call->hook & LESSON_FLAG << i)) {
            attend_lesson(counter_look_after, rule, call);
            report(hook->rules[i], call, true);
        } else if (rule->is_after) {
            apply(hook, hook->rules[i], call);
        }
    }
}
