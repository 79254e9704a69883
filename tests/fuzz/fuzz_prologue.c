/* Any bytes as a function's code, after one byte for its size. What is moved must be sound code. */
#include "fuzz.h"

#include "probes/prologue.h"

#include <Zydis/Decoder.h>

/* The recorder adjusts the fixups when it places the code, so they must be all that is relative. */
static void check_moved_code(const struct wire_patch *patch)
{
    g_assert(patch->moved_bytes <= WIRE_MOVED_BYTES && patch->fixup_count <= WIRE_MAX_FIXUPS);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction instruction = {0};
    size_t fixups = 0;
    for (size_t at = 0; at < patch->moved_bytes; at += instruction.length) {
        g_assert(ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
            &decoder, NULL, patch->moved + at, patch->moved_bytes - at, &instruction)));
        if (!(instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE))
            continue;
        bool is_branch = instruction.raw.imm[0].is_relative;
        size_t place =
            at + (is_branch ? instruction.raw.imm[0].offset : instruction.raw.disp.offset);
        g_assert((is_branch ? instruction.raw.imm[0].size : instruction.raw.disp.size) == 32);
        g_assert(fixups < patch->fixup_count && patch->fixups[fixups] == place);
        fixups++;
    }
    g_assert(fixups == patch->fixup_count && instruction.mnemonic == ZYDIS_MNEMONIC_JMP);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    struct function_code function = {data + 1, MIN(data[0], size - 1), size - 1};
    struct wire_patch patch = {0};
    if (!prologue_move(function, &patch))
        check_moved_code(&patch);
    function_is_plain(function);
    return 0;
}
