/* Any bytes as a loaded module that begins with its .eh_frame_hdr. Nothing else may be read. */
#include "fuzz.h"

#include "recorder/stacks/rule.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uintptr_t offsets[] = {0, 1, 4, 20, 255, 1 << 20};
    for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
        struct rule rule = rule_from_unwind_tables((struct bytes){data, data + size}, data,
                                                   (uintptr_t)data + offsets[i]);
        g_assert(rule.shape <= RULE_SIGNAL && rule.fp <= RULE_FP_LOST);
    }
    return 0;
}
