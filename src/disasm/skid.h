// An interrupt reports the next instruction to run, not the one that kept the processor waiting.
// This finds the one that ran before, wherever the code leaves no doubt.
#ifndef HL_DISASM_SKID_H
#define HL_DISASM_SKID_H

#include "disasm/disasm.h"

// For each instruction of one function, the index of the instruction to charge for a sample on it:
// its only possible predecessor, or else itself. The caller frees the array.
uint32_t *hl_skid_charges(const struct hl_instruction *instructions);

#endif
