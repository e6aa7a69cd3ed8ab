// The call tree: stacks with a common start, merged by function name. Inlined frames are frames.
#ifndef HL_ANALYZE_TREE_H
#define HL_ANALYZE_TREE_H

#include "analyze/tally.h"

struct hl_node {
    const char *name; // belongs to the recording
    uint32_t depth;   // 0 for a root
    struct hl_amount total, self;
};

// An array in the order of printing: each node, then its children, heaviest first. A reversed tree
// starts at the sampled functions and leads to their callers.
struct hl_node *hl_tree_of(const struct hl_tally *tallies, const struct hl_settings *settings);

// Appends the functions of a stack to an array, innermost first. There is at least one.
void hl_stack_functions(const struct hl_profile *profile, uint32_t stack, uint32_t **functions);

#endif
