/* Fuzzes the reader of asset manifests. */
#include "config/manifest/manifest.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    if (!text)
        return 0;
    g_autoptr(GError) error = NULL;
    struct manifest *manifest = manifest_new();
    bool loaded = manifest_load(manifest, json_file_parse("input", text), &error);
    fuzz_check_result(loaded, error);
    manifest_free(manifest);
    return 0;
}
