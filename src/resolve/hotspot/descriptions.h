// The JIT describes only some addresses of a compiled method, each with an inline stack. This picks
// the description for any instruction.
#ifndef HL_RESOLVE_HOTSPOT_DESCRIPTIONS_H
#define HL_RESOLVE_HOTSPOT_DESCRIPTIONS_H

#include "resolve/hotspot/methods.h"

// `frames` is an array in the order of its offsets. Returns 0 if it is empty.
uint32_t hl_described_scope(const struct hl_raw_frame *frames, struct hl_java_methods *methods,
                            struct hl_builder *builder, uint32_t offset, uint32_t length);
void hl_add_descriptions(const struct hl_raw_frame *frames, struct hl_java_methods *methods,
                         struct hl_builder *builder);

#endif
