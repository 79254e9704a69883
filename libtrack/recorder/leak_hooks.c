/*
 * The sanitizer asks for its options first of all, and for the rest only when it checks. We also
 * scan at signals and at _exit, so what is safe to call is asked at once.
 */
#include "recorder/leak_hooks.h"

#include "recorder/hooks/next.h"
#include "recorder/scan.h"
#include "recorder/send.h"

#include <errno.h>
#include <string.h>

static struct {
    void *function;
    bool is_plain;
} hooks[WIRE_LEAK_HOOKS];

static char text[WIRE_MAX_TEXT_BYTES], folder[WIRE_MAX_TEXT_BYTES];

void leak_hooks_add(enum wire_leak_hook hook, uintptr_t address, bool is_plain)
{
    if (hook >= WIRE_LEAK_HOOKS || hooks[hook].function)
        return;
    hooks[hook].function = (void *)address;
    hooks[hook].is_plain = is_plain;
}

static const char *ask_for_text(void *function)
{
    return (function ? ((const char *(*)(void))function)() : NULL) ?: "";
}

static void send_setting(enum wire_leak_setting setting, uint64_t number)
{
    struct wire_call call = {.argument = {setting, number}, .text = {text, folder}};
    send_call(WIRE_LEAK_SETTING, &call, __builtin_frame_address(0));
}

/* Gives the new length. */
static size_t append(size_t length, const char *more, size_t bytes)
{
    bytes = bytes < sizeof text - length ? bytes : sizeof text - length - 1;
    memcpy(text + length, more, bytes);
    text[length + bytes] = '\0';
    return length + bytes;
}

static void send_rules(void)
{
    const char *line =
        ask_for_text(__atomic_exchange_n(&hooks[WIRE_HOOK_RULES].function, NULL, __ATOMIC_ACQ_REL));
    for (uint64_t number = 1; *line; number++) {
        const char *end = strchrnul(line, '\n');
        append(0, line, (size_t)(end - line));
        send_setting(WIRE_LEAK_RULE, number);
        line = end + (*end != '\0');
    }
}

static void send_if_turned_off(void)
{
    int (*is_turned_off)(void) = (int (*)(void))hooks[WIRE_HOOK_TURNED_OFF].function;
    if (is_turned_off && is_turned_off())
        send_words(WIRE_LEAK_SETTING, WIRE_LEAK_TURNED_OFF, 0, 0);
}

void leak_hooks_start(const char *options)
{
    if (next.blindness || next.passes_through)
        return;
    int saved_errno = errno;
    for (enum wire_leak_hook hook = 0; hook < WIRE_LEAK_HOOKS; hook++)
        leak_hooks_add(hook, (uintptr_t)first_definition(wire_leak_hook_name(hook)).function,
                       false);
    const char *defaults = ask_for_text(hooks[WIRE_HOOK_OPTIONS].function);
    if (*defaults || options) {
        size_t length = append(0, defaults, strlen(defaults));
        append(length, options ?: "", strlen(options ?: ""));
        syscall(SYS_getcwd, folder, sizeof folder);
        send_setting(WIRE_LEAK_OPTIONS, length);
        *folder = '\0';
    }
    if (hooks[WIRE_HOOK_RULES].is_plain)
        send_rules();
    if (hooks[WIRE_HOOK_TURNED_OFF].is_plain)
        send_if_turned_off();
    errno = saved_errno;
}

void leak_hooks_before_check(void)
{
    if (next.blindness || !session_ready())
        return;
    send_rules();
    send_if_turned_off();
}

bool leak_hooks_check(bool is_final, const void *frame)
{
    static _Atomic bool has_made_final;
    if (is_final && atomic_exchange(&has_made_final, true))
        return false;
    leak_hooks_before_check();
    const char *mark = is_final ? WIRE_FINAL_CHECK_MARK : WIRE_CHECK_MARK;
    send_call(WIRE_MARK, &(struct wire_call){.text = {mark}}, frame);
    return scan_on_request(frame);
}
