/* Fuzzes what takes single words apart: quantities, function names and signatures. */
#include "core/glob.h"
#include "findings/signature.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *word = g_strndup((const char *)data, size);
    for (enum unit unit = UNIT_COUNT; unit <= UNIT_NUMBER; unit++) {
        double value = 0;
        quantity_parse(word, unit, &value, NULL);
        g_assert(value >= 0 && value <= 0x1p53);
    }
    g_autofree char *place =
        signature_of_frame(&(struct viz_frame){.function = word, .module = word});
    g_autofree char *printable = viz_printable(place);
    g_assert(g_utf8_validate(printable, -1, NULL) && !strpbrk(printable, "\r\n\033"));
    glob_matches_function("*::take", word);
    return 0;
}
