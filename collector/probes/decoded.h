/* An instruction with its operands. */
#ifndef COLLECTOR_PROBES_DECODED_H
#define COLLECTOR_PROBES_DECODED_H

#include <Zydis/Decoder.h>

struct decoded {
    ZydisDecodedInstruction is;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

#endif
