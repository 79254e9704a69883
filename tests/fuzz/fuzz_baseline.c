/* Fuzzes the reader of baselines. */
#include "commands/gate/baseline.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    if (!text)
        return 0;
    g_autoptr(GError) error = NULL;
    struct baseline *baseline = baseline_load(json_file_parse("input", text), &error);
    fuzz_check_result(baseline != NULL, error);
    baseline_free(baseline);
    return 0;
}
