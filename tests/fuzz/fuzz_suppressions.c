/* Fuzzes the reader of LeakSanitizer files, and their patterns. */
#include "config/policy/leak_rules.h"
#include "config/policy/policy.h"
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
    for (unsigned i = 0; i < policy->suppressions->len; i++) {
        const char *pattern = ((struct suppression *)policy->suppressions->pdata[i])->leak_pattern;
        bool matches = leak_pattern_matches(pattern, text);
        g_assert(matches || strpbrk(pattern, "^$"));
    }
    policy_free(policy);
    return 0;
}
