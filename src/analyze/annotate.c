#include "analyze/regions.h"

struct range {
    size_t first, end;
};

// A loop's first and last instructions often have no samples, but a listing must not cut them off.
static struct range with_loops(const struct hl_region *region, struct range range, size_t reach) {
    const struct hl_instruction *instructions = region->body->instructions;
    for (size_t i = region->first; i <= region->last + reach && i < arrlenu(instructions); i++) {
        enum hl_flow flow = instructions[i].flow;
        ptrdiff_t target = instructions[i].has_target && flow != HL_FLOW_CALL
                               ? hl_instruction_at(instructions, instructions[i].target)
                               : -1;
        if (target >= 0 && (size_t)target <= HL_MIN(i, region->last) &&
            target + reach >= region->first)
            range = (struct range){HL_MIN(range.first, (size_t)target), HL_MAX(range.end, i + 1)};
        if (i >= region->last && (flow == HL_FLOW_JUMP || flow == HL_FLOW_STOP))
            break;
    }
    return range;
}

// The region with its margins or, if that is too long, its hottest stretch.
static struct range range_to_show(struct hl_region *region, const struct hl_settings *settings) {
    const struct hl_body *body = region->body;
    size_t margin = settings->print_margin, limit = HL_MAX(1, settings->too_big);
    struct range whole = {region->first - HL_MIN(region->first, margin),
                          HL_MIN(region->last + 1 + margin, arrlenu(body->instructions))};
    whole = with_loops(region, whole, settings->merge_margin);
    if (whole.end - whole.first <= limit)
        return whole;
    struct range best = whole;
    double weight = 0, best_weight = -1;
    for (size_t i = whole.first; i < whole.end; i++) {
        weight += body->hits[i].charged.weight;
        if (i + 1 < whole.first + limit)
            continue;
        if (weight > best_weight) {
            best_weight = weight;
            best = (struct range){i + 1 - limit, i + 1};
        }
        weight -= body->hits[i + 1 - limit].charged.weight;
    }
    region->truncated_share = HL_MAX(0, region->cost.share - best_weight / body->basis.weight);
    return best;
}

static void add_lines(struct hl_region *region, struct range range, enum hl_syntax syntax) {
    const struct hl_body *body = region->body;
    const struct hl_profile *profile = body->profile;
    const struct hl_listing *listing = body->listing;
    struct {
        uint64_t key;
        const char *value;
    } *targets = NULL;
    for (size_t i = listing->targets_start; i < listing->targets_end; i++)
        hmput(targets, profile->targets[i].address, profile->strings[profile->targets[i].name]);
    size_t span = listing->spans_start;
    for (size_t i = range.first; i < range.end; i++) {
        const struct hl_instruction *instruction = &body->instructions[i];
        uint64_t offset = instruction->address - body->code->start;
        while (span < listing->spans_end && profile->spans[span].offset <= offset)
            span++;
        uint64_t address = instruction->has_target ? instruction->target : instruction->reference;
        struct hl_line line = {
            .instruction = instruction,
            .bytes = profile->bytes + listing->bytes_start + offset,
            .target = hmget(targets, address),
            .scope = span > listing->spans_start ? profile->spans[span - 1].scope : 0,
            .cost = hl_cost_of(body->hits[i].charged, body->basis),
            .raw_samples = body->hits[i].raw_samples,
            .jumps_to = -1,
        };
        body->architecture->format(line.bytes, instruction->length, instruction->address, syntax,
                                   line.text);
        ptrdiff_t target = instruction->has_target && instruction->flow != HL_FLOW_CALL
                               ? hl_instruction_at(body->instructions, instruction->target)
                               : -1;
        if (target >= (ptrdiff_t)range.first && target < (ptrdiff_t)range.end)
            line.jumps_to = target - (ptrdiff_t)range.first;
        arrput(region->lines, line);
    }
    hmfree(targets);
}

// A slow path that jumps back to where it left is no loop: nothing leads from there to it again.
static bool leads_forward_to(const struct hl_line *lines, size_t first, size_t last) {
    HL_AUTO_FREE bool *is_reached = hl_alloc(last - first + 2, sizeof *is_reached);
    is_reached[0] = true;
    for (size_t i = first; i < last; i++) {
        enum hl_flow flow = lines[i].instruction->flow;
        if (!is_reached[i - first])
            continue;
        if (flow != HL_FLOW_JUMP && flow != HL_FLOW_STOP)
            is_reached[i + 1 - first] = true;
        if (lines[i].jumps_to > (ptrdiff_t)i && lines[i].jumps_to <= (ptrdiff_t)last)
            is_reached[lines[i].jumps_to - first] = true;
    }
    return is_reached[last - first];
}

static int compare_loops(const void *a, const void *b) {
    return HL_COMPARE(((const struct hl_loop *)a)->first, ((const struct hl_loop *)b)->first);
}

static void add_loops(struct hl_region *region) {
    HL_AUTO_FREE bool *is_head = hl_alloc(arrlenu(region->lines), sizeof *is_head);
    for (size_t last = arrlenu(region->lines); last-- > 0;) {
        ptrdiff_t first = region->lines[last].jumps_to;
        if (first < 0 || first > (ptrdiff_t)last || is_head[first] ||
            !leads_forward_to(region->lines, first, last))
            continue;
        is_head[first] = true;
        struct hl_amount amount = {0};
        for (size_t i = first; i <= last; i++)
            hl_amount_add(&amount, region->lines[i].cost.amount);
        arrput(region->loops,
               ((struct hl_loop){first, last, hl_cost_of(amount, region->body->basis)}));
    }
    HL_SORT(region->loops, compare_loops);
}

void hl_region_annotate(struct hl_region *region, const struct hl_settings *settings) {
    add_lines(region, range_to_show(region, settings),
              settings->uses_intel_syntax ? HL_SYNTAX_INTEL : HL_SYNTAX_ATT);
    add_loops(region);
}
