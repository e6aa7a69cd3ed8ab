#include "report/arrows.h"

enum {
    MAX_LANES = 8
};

// The sides through which a line leaves a cell.
enum {
    UP = 1,
    DOWN = 2,
    RIGHT = 4,
};

// All jumps to one place share an arrow. Its target is -1 or `rows` if it lies outside.
struct arrow {
    ptrdiff_t target, top, bottom;
    size_t *sources;
};

static bool find_target(const struct hl_region *region, size_t row,
                        const struct hl_settings *settings, ptrdiff_t *target) {
    const struct hl_line *line = &region->lines[row];
    *target = line->jumps_to;
    if (line->jumps_to >= 0)
        return settings->draws_inner_jumps;
    *target = line->instruction->target < line->instruction->address ? -1 : arrlen(region->lines);
    return settings->draws_outer_jumps && line->instruction->has_target &&
           line->instruction->flow != HL_FLOW_CALL;
}

static int compare_lengths(const void *left, const void *right) {
    const struct arrow *a = left, *b = right;
    int order = HL_COMPARE(a->bottom - a->top, b->bottom - b->top);
    return order ? order : HL_COMPARE(a->target, b->target);
}

static struct arrow *collect(const struct hl_region *region, const struct hl_settings *settings) {
    size_t rows = arrlenu(region->lines);
    HL_AUTO_FREE struct arrow *by_target = hl_alloc(rows + 2, sizeof *by_target);
    for (size_t row = 0; row < rows; row++) {
        ptrdiff_t target;
        if (!find_target(region, row, settings, &target))
            continue;
        struct arrow *arrow = &by_target[target + 1];
        if (!arrow->sources)
            *arrow = (struct arrow){target, HL_MIN(target, (ptrdiff_t)row), .sources = NULL};
        arrow->bottom = HL_MAX(target, (ptrdiff_t)row);
        arrput(arrow->sources, row);
    }
    struct arrow *arrows = NULL;
    for (size_t i = 0; i < rows + 2; i++)
        if (by_target[i].sources)
            arrput(arrows, by_target[i]);
    HL_SORT(arrows, compare_lengths);
    return arrows;
}

static uint8_t *cell(const struct hl_arrows *arrows, size_t row, size_t lane) {
    return &arrows->cells[row * MAX_LANES + lane];
}

static bool place(struct hl_arrows *arrows, const struct arrow *arrow, size_t lane) {
    size_t first = HL_MAX(arrow->top, 0), last = HL_MIN((size_t)arrow->bottom, arrows->rows - 1);
    for (size_t row = first; row <= last; row++)
        if (*cell(arrows, row, lane))
            return false;
    for (size_t row = first; row <= last; row++)
        *cell(arrows, row, lane) =
            ((ptrdiff_t)row > arrow->top ? UP : 0) | ((ptrdiff_t)row < arrow->bottom ? DOWN : 0);
    HL_FOREACH (source, arrow->sources) {
        *cell(arrows, *source, lane) |= RIGHT;
    }
    if (arrow->target >= 0 && (size_t)arrow->target < arrows->rows) {
        *cell(arrows, arrow->target, lane) |= RIGHT;
        arrows->is_target[arrow->target] = true;
    }
    arrows->lanes = HL_MAX(arrows->lanes, lane + 1);
    return true;
}

void hl_arrows_init(struct hl_arrows *arrows, const struct hl_region *region,
                    const struct hl_settings *settings) {
    size_t rows = arrlenu(region->lines);
    *arrows = (struct hl_arrows){
        .rows = rows,
        .cells = hl_alloc(rows, MAX_LANES),
        .is_target = hl_alloc(rows, sizeof(bool)),
    };
    HL_AUTO_ARRAY struct arrow *all = collect(region, settings);
    HL_FOREACH (arrow, all) {
        size_t lane = 0;
        while (lane < MAX_LANES && !place(arrows, arrow, lane))
            lane++;
        arrows->left_out += lane == MAX_LANES;
        arrfree(arrow->sources);
    }
}

void hl_arrows_deinit(struct hl_arrows *arrows) {
    free(arrows->cells);
    free(arrows->is_target);
}

void hl_arrows_draw(const struct hl_arrows *arrows, size_t row, bool is_above, bool uses_unicode,
                    struct hl_text *margin) {
    static const char *const shapes[2][8] = {
        {" ", "|", "|", "|", "-", "`", ",", "+"},
        {" ", "│", "│", "│", "─", "╰", "╭", "├"},
    };
    const char *const *shape = shapes[uses_unicode];
    bool is_joined = false;
    for (size_t lane = arrows->lanes; lane-- > 0;) {
        uint8_t sides = *cell(arrows, row, lane) & (is_above ? UP : UP | DOWN | RIGHT);
        hl_text_add(margin, shape[is_joined && !(sides & RIGHT) ? RIGHT : sides]);
        is_joined |= (sides & RIGHT) != 0;
    }
    if (arrows->lanes)
        hl_text_add(margin, !is_joined ? " " : arrows->is_target[row] ? ">" : shape[RIGHT]);
}
