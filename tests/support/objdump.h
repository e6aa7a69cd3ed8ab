// GNU objdump as the reference for our own disassembly.
#ifndef TESTS_SUPPORT_OBJDUMP_H
#define TESTS_SUPPORT_OBJDUMP_H

#include "support/support.h"

struct objdump_instruction {
    uint64_t address;
    const char *text; // as printed; lives until the test program ends
    uint8_t length;
    uint8_t bytes[15];
};

// Runs objdump in the scratch folder with the given arguments, such as "-d -M intel FILE", and
// returns its instructions as an array that the caller frees. Skips the test without objdump.
// objdump joins `fwait` to the x87 instruction after it; here they are two, as in the processor.
struct objdump_instruction *objdump(const char *format, ...) HL_PRINTF(1);

// Whether the two texts are the same instruction, in the same syntax. Ignores white space, case,
// objdump's comments and <symbols>, the 0x of a target, and these cosmetic differences:
//   - objdump names a REX prefix that has no effect (`rex.W call`) and we do not;
//   - objdump marks some encodings with {vex} or {evex} and we do not;
//   - later versions of objdump write the count of a shift by one (`shr $1,%eax`).
bool agrees_with_objdump(const char *ours, const char *objdump_text);

#endif
