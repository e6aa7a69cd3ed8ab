// Lays out the jump arrows in the margin of a listing.
#ifndef HL_REPORT_ARROWS_H
#define HL_REPORT_ARROWS_H

#include "analyze/regions.h"
#include "base/text.h"

struct hl_arrows {
    size_t rows, lanes;
    uint8_t *cells;
    bool *is_target;
    size_t left_out; // for want of lanes
};

void hl_arrows_init(struct hl_arrows *arrows, const struct hl_region *region,
                    const struct hl_settings *settings);
void hl_arrows_deinit(struct hl_arrows *arrows);
// The margin of a line or, `is_above` it, of a comment before that line.
void hl_arrows_draw(const struct hl_arrows *arrows, size_t row, bool is_above, bool uses_unicode,
                    struct hl_text *margin);

#endif
