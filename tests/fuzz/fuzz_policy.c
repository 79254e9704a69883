/* Fuzzes the reader of policies. */
#include "cli/settings.h"
#include "config/policy/policy.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    if (!text)
        return 0;
    g_autoptr(GError) error = NULL;
    struct settings *settings = settings_new();
    bool loaded = policy_load(settings, json_file_parse("input", text), NULL, &error);
    fuzz_check_result(loaded, error);
    settings_free(settings);
    return 0;
}
