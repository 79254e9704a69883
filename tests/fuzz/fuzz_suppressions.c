/* Fuzzes the reader of LeakSanitizer's and valgrind's files, and their patterns. */
#include "config/policy/leak_rules.h"
#include "config/policy/policy.h"
#include "config/policy/valgrind_rules.h"
#include "core/tool_frames.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    if (!text)
        return 0;
    g_autoptr(GError) error = NULL;
    struct policy *policy = policy_new();
    bool loaded = leak_rules_parse(policy, "input", text, &error);
    fuzz_check_result(loaded, error);
    struct tool_frame stack[] = {
        {"realloc", .is_allocator = true}, {"Pool::take", .file = "a.c", .is_inlined = true}, {0}};
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(stack); i++)
        g_ptr_array_add(frames, &stack[i]);
    for (unsigned i = 0; i < policy->suppressions->len; i++) {
        const struct suppression *rule = policy->suppressions->pdata[i];
        if (rule->callers)
            valgrind_callers_match(rule->callers, frames);
        else
            g_assert(leak_pattern_matches(rule->leak_pattern, text) ||
                     strpbrk(rule->leak_pattern, "^$>"));
    }
    policy_free(policy);
    return 0;
}
