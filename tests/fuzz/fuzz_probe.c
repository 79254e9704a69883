/* Fuzzes the reader of probe files and its compiler of expressions. */
#include "config/probes/probe_file.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    if (!text)
        return 0;
    g_autoptr(GError) error = NULL;
    struct probe_set *set = probe_set_new();
    bool loaded = probe_file_add_parsed(set, json_file_parse("input", text), "input", &error);
    fuzz_check_result(loaded, error);
    probe_set_free(set);
    return 0;
}
