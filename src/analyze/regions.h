// Runs of sampled instructions, and the annotated assembly of the hot ones.
#ifndef HL_ANALYZE_REGIONS_H
#define HL_ANALYZE_REGIONS_H

#include "analyze/bodies.h"

struct hl_line {
    const struct hl_instruction *instruction;
    const uint8_t *bytes;
    char text[HL_INSTRUCTION_TEXT_SIZE];
    const char *target; // the name of what it calls or refers to, or NULL
    uint32_t scope;     // in the body's profile
    struct hl_cost cost;
    uint64_t raw_samples;
    ptrdiff_t jumps_to; // a line, or -1
};

struct hl_loop {
    size_t first, last; // lines
    struct hl_cost cost;
};

enum hl_omission {
    HL_LISTED,
    HL_BELOW_THRESHOLD,
    HL_NO_INSTRUCTIONS, // the kernel's, or too cold to have been kept
    HL_SKIPPED,         // by an option
    HL_LIKE_ANOTHER,    // another fork's compilation of the method is listed
};

struct hl_region {
    const struct hl_body *body;
    size_t first, last; // instructions of the body, if it has any
    uint64_t start, end;
    struct hl_cost cost;
    enum hl_omission omission;
    struct hl_line *lines;
    struct hl_loop *loops;
    double truncated_share; // what the lines leave out, if the region was too big
};

// An array, heaviest first, that points into the bodies.
struct hl_region *hl_regions_of(const struct hl_body *bodies, const struct hl_settings *settings);
void hl_regions_free(struct hl_region *regions);

// Fills in the lines and loops.
void hl_region_annotate(struct hl_region *region, const struct hl_settings *settings);

#endif
